// The names of the flags that each function takes. They are macros, which the compiler cannot spell out.
#pragma once

#include <string>
#include <string_view>

namespace opencudart::runtime {

// Appends "cudaEventBlockingSync|cudaEventDisableTiming", with any bits that have no name in hexadecimal.
void show_flags(std::string& line, std::string_view function, unsigned long long flags);

}  // namespace opencudart::runtime
