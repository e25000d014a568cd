// A file that opencudart writes from inside a program, which may close any descriptor and use its number
// again.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "base/files/file_id.hpp"

namespace opencudart {

// Any thread may use it, and a signal handler too.
class OutputFile {
 public:
  // Descriptor 1 or 2, for as long as it is a standard stream.
  explicit OutputFile(int standard_stream) : standard_stream_{standard_stream} {}

  // Creates the file if need be, and never empties it. `flags` are open's. If it cannot be had, descriptor()
  // says why.
  OutputFile(const std::string& path, int flags);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Ask before each use: if the program has closed the file, this opens it again. Failing that it sets errno,
  // and returns -1.
  int descriptor();

  // In one piece, so that processes do not mix their lines. Sets errno if it fails.
  bool write(std::string_view text);

 private:
  [[nodiscard]] int reopen() const;

  int standard_stream_ = -1;
  std::string path_;  // Absolute, since the program may change its folder.
  int flags_ = 0;
  int open_error_ = 0;
  FileId file_;
  std::atomic<int> descriptor_ = -1;
};

// Descriptor 1 or 2 if it leads to that file, or else -1.
int standard_descriptor_of(FileId file);

}  // namespace opencudart
