// Where in the program a call was made. Capturing is cheap, and names are looked up only for a report.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace opencudart::diagnostics {

struct Frame {
  std::string function;  // Empty if unknown.
  std::string folder;
  std::string place;  // "main.cu:31" or, without debug information, "app+0x1a2b".
};

class Stack {
 public:
  // From the frame that the address returns into, outwards.
  static Stack capture(const void* caller);

  // The program's own frames, up to main: without the wrappers in CUDA's headers, and without the stubs
  // through which it launched `kernel`. Never empty. It may need the dynamic loader, so hold no lock.
  [[nodiscard]] std::vector<Frame> frames(std::string_view kernel = {}) const;

  auto operator<=>(const Stack&) const = default;

 private:
  std::array<std::uintptr_t, 16> addresses_{};  // Zero after the last.
};

// Whether a signal has interrupted any of the thread's callers.
bool is_in_signal_handler();

}  // namespace opencudart::diagnostics
