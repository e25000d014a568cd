// Where diagnostics write. Every process of a run may have the same files, so each is only ever added to.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "base/files/output_file.hpp"
#include "base/settings/settings.hpp"

namespace spdlog {
class logger;
}

namespace opencudart::diagnostics {

// The file or stream that a setting names. It warns in the name of that setting.
class Output {
 public:
  using Setting = settings::Setting<settings::Destination>;

  // Null if the destination is nowhere. Null too, after a warning, if the file cannot be written, holds
  // something of the user's, or is among those `taken` by other outputs, to which this adds it.
  static std::unique_ptr<Output> open(const Setting& setting, const settings::Destination::Value& destination,
                                      std::vector<FileId>& taken);

  [[nodiscard]] OutputFile& file() { return file_; }

  // These warn the first time only.
  void complain(std::string_view reason);
  void complain_of_errno();

 private:
  template <typename... Source>
  Output(const Setting& setting, std::string name, const Source&... source)
      : variable_{setting.variable}, name_{std::move(name)}, file_{source...} {}

  const char* variable_;
  std::string name_;
  OutputFile file_;
  std::atomic<bool> has_complained_ = false;
};

// Text that is written at once and in one piece, so that a crash loses none and processes never mix theirs.
class Log {
 public:
  // `pattern` is spdlog's.
  Log(std::unique_ptr<Output> output, const char* pattern);

  void write(std::string_view text) const;
  [[nodiscard]] OutputFile& file() const { return output_->file(); }

 private:
  std::unique_ptr<Output> output_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace opencudart::diagnostics
