// A trace writes its line when a call returns. This puts in the calls that a crash keeps from returning.
#pragma once

#include <string_view>

#include "settings/output_file.hpp"

namespace opencudart::runtime {

// While one lives, a crash in any thread writes its text: a copy's workers crash on their caller's behalf.
class LastWords {
 public:
  // Handles the signals of a crash, but only those that the program has left to kill it, as they then still
  // do.
  static void send_to(settings::OutputFile& file);

  explicit LastWords(std::string_view text);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();

  struct Slot;

 private:
  Slot* slot_ = nullptr;  // Null if all were taken.
};

}  // namespace opencudart::runtime
