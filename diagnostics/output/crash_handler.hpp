// A trace writes its line when a call returns. This puts in the calls that a crash keeps from returning.
#pragma once

#include <string_view>

#include "base/files/output_file.hpp"

namespace opencudart::diagnostics {

// While one lives, a crash in any thread writes its text: a copy's workers crash on their caller's behalf.
class CrashHandler {
 public:
  // Handles the signals of a crash, but only those that the program has left to kill it, as they then still
  // do.
  static void send_to(OutputFile& file);

  explicit CrashHandler(std::string_view text);
  CrashHandler(const CrashHandler&) = delete;
  CrashHandler& operator=(const CrashHandler&) = delete;
  ~CrashHandler();

  struct Slot;

 private:
  Slot* slot_ = nullptr;  // Null if all were taken.
};

}  // namespace opencudart::diagnostics
