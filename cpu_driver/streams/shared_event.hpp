// The state of an event that several processes record and wait for.
#pragma once

#include <atomic>

#include "cpu_driver/core/shared_file.hpp"

namespace opencudart::cpu {

class SharedEvent {
 public:
  // Both refuse on failure.
  SharedEvent();
  explicit SharedEvent(const SharedFile::Name& name);
  SharedEvent(const SharedEvent&) = delete;
  SharedEvent& operator=(const SharedEvent&) = delete;
  ~SharedEvent();

  [[nodiscard]] SharedFile::Name name() const { return file_->name(); }

  // Each record has a greater number than the last. 0 stands for none, which has ended.
  [[nodiscard]] std::uint64_t latest_record() const;
  [[nodiscard]] std::uint64_t begin_record();
  void end_record(std::uint64_t record);
  [[nodiscard]] bool has_ended(std::uint64_t record) const;

  // False if the process that made the record has gone without ending it. Needs no lock.
  [[nodiscard]] bool wait_for(std::uint64_t record, const std::atomic<bool>& abandon) const;

 private:
  struct State;

  explicit SharedEvent(std::shared_ptr<SharedFile> file);

  std::shared_ptr<SharedFile> file_;
  State& state_;
  std::uint32_t member_;
};

}  // namespace opencudart::cpu
