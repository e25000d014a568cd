// Proves that a thread can do nothing but repeat a test of an mbarrier for as long as the test fails.
#pragma once

#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

// Whether every path from a failure of `test`, one of the body's instructions, comes back to it with the same
// operands and without an effect on anything else. A time limit, a count of tries or a look at a flag is a
// way out. The answer is also no where the loop is too intricate to tell.
[[nodiscard]] bool is_endless_wait(const ptx::Body& body, const ptx::Instruction& test);

// Whether the symbol is one of libcu++'s waits that have no time limit. In a debug build their loops are
// spread over dozens of functions, but their manual promises the same.
[[nodiscard]] bool is_untimed_library_wait(std::string_view symbol);

}  // namespace opencudart::cpu
