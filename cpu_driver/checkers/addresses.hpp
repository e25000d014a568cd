// What lies at an address, in a report's words.
#pragma once

#include <string>

#include "cpu_driver/interpreter/warp.hpp"
#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu::checkers {

// "is 8 bytes inside a 400-byte device allocation at 0x7f00, from cudaMalloc at main.cu:12"
[[nodiscard]] std::string whereabouts(Address address);

// The same of a generic address: "is 8 bytes inside the 1024-byte shared variable tile".
[[nodiscard]] std::string whereabouts(const Warp& warp, Address address);

// The last that starts at or before the shared address, or else the first. Null if there is none.
[[nodiscard]] const SharedVariable* shared_variable_at(const Code& code, uint32_t offset);

[[nodiscard]] std::string name_of(const SharedVariable& variable);

}  // namespace opencudart::cpu::checkers
