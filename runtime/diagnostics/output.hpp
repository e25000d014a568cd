// Where diagnostics write. Every process of a run may have the same files, so each is only ever added to.
#pragma once

#include <atomic>
#include <cstdio>
#include <memory>
#include <string>

#include "settings/kinds.hpp"

namespace spdlog {
class logger;
}

namespace opencudart::runtime {

class OutputFile {
 public:
  // `%p` in the name is the process id. `flags` are open's. If the file cannot be had, this warns, in the
  // name of the variable, and returns null.
  static std::unique_ptr<OutputFile> open(const char* variable, std::string_view name, int flags);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }

  // Warns of errno, the first time.
  void complain();

 private:
  OutputFile(const char* variable, std::string path) : variable_{variable}, path_{std::move(path)} {}

  const char* variable_;
  std::string path_;
  int descriptor_ = -1;
  std::atomic<bool> has_complained_ = false;
};

// Text that is written at once and in one piece, so that a crash loses none and processes never mix theirs.
class Log {
 public:
  // The keyword means stderr. `pattern` is spdlog's. Null, after a warning, if the file cannot be had.
  static std::unique_ptr<Log> open(const char* variable, const settings::PathOr::Value& target,
                                   const char* pattern);

  void write(std::string_view text) const;
  [[nodiscard]] int descriptor() const { return fileno(stream_); }

 private:
  std::unique_ptr<OutputFile> file_;
  std::FILE* stream_ = stderr;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace opencudart::runtime
