// Which of the process's files made a call.
#pragma once

#include <compare>
#include <string_view>

namespace opencudart::diagnostics {

struct CallingLibrary {
  std::string_view name;    // Printable, without its folder. Empty for the program. It lasts.
  bool is_nvidias = false;  // What such a library does inside is not the program's to mend.

  auto operator<=>(const CallingLibrary&) const = default;
};

// It asks the dynamic loader, so hold no lock.
CallingLibrary library_at(const void* code);

}  // namespace opencudart::diagnostics
