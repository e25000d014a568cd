// What must hold of the parsers for any bytes at all. The fuzzers and the seeded tests both check it.
#pragma once

#include <string>
#include <string_view>

namespace opencudart::cpu::testing {

// Each returns whether the input was accepted. It throws std::logic_error if a property does not hold, and
// lets out any exception that is not a LoadError.

// Indexes and links the text, and parses every body. `outline` gets what was found, without places.
bool check_ptx(std::string_view text, std::string* outline = nullptr);

bool check_fat_binary(std::string_view bytes);

}  // namespace opencudart::cpu::testing
