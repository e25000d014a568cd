// Changes a loaded file's code or tables, in memory alone.
#pragma once

#include <string>

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

// The changes are made in a private copy of the pages, which then takes their place in one step. So the code
// is changed whole or not at all, no page is ever both writable and executable, and a system that forbids
// changed code refuses the copy, while the original is still good. The copy is a mapping of the same file, so
// that profilers and sanitizers go on finding its symbols.
class CodePatch {
 public:
  // Covers the addresses from `first` up to `end`, as they were linked. Throws std::system_error.
  CodePatch(const MappedObject& object, const std::string& path, uint64_t first, uint64_t end);
  CodePatch(const CodePatch&) = delete;
  CodePatch& operator=(const CodePatch&) = delete;
  ~CodePatch();

  // Where to write in order to change that address.
  [[nodiscard]] char* at(uint64_t address) const { return copy_ + (address - start_); }

  // Throws std::system_error, and then has changed nothing.
  void apply();

 private:
  uint64_t start_;
  size_t size_;
  void* original_;
  int protection_ = 0;
  char* copy_ = nullptr;
};

}  // namespace opencudart::takeover
