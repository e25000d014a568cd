// Where in the program a call was made. Capturing is cheap, and names are looked up only for a report.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "diagnostics/events/python_stack.hpp"

namespace opencudart::diagnostics {

struct Frame {
  enum class Kind { address, source, python };

  std::string function;  // Empty if unknown.
  std::string folder;
  std::string place;  // "main.cu:31" or, without debug information, "app+0x1a2b".
  Kind kind = Kind::address;
};

// Where a call was made, for a headline: "main.cu:31", "train.py:12" or "ops.cu:31, from train.py:12".
std::string place_of(std::span<const Frame> frames);

class Stack {
 public:
  // From the frame that the address returns into, outwards.
  static Stack capture(const void* caller);

  // The same, where the first address is that of an instruction which has faulted, and not one that a call
  // returns to.
  [[nodiscard]] Stack from_instruction() && {
    ++addresses_[0];
    return *this;
  }

  // The program's own frames, up to main: without the wrappers in CUDA's headers, and without the stubs
  // through which it launched `kernel`. Under Python, the innermost few and then Python's. Never empty. It
  // may need the dynamic loader, so hold no lock.
  [[nodiscard]] std::vector<Frame> frames(std::string_view kernel = {}) const;

  auto operator<=>(const Stack&) const = default;

 private:
  std::array<std::uintptr_t, 16> addresses_{};  // Zero after the last.
  const std::vector<PythonFrame>* python_ = nullptr;
};

// Whether a signal has interrupted any of the thread's callers.
bool is_in_signal_handler();

}  // namespace opencudart::diagnostics
