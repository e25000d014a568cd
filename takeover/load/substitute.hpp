// Has a library's callers reach other functions in place of its own, which stay as they are.
#pragma once

#include <functional>

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

// Gives null for a function that is to stay.
using ChooseSubstitute = std::function<const void*(const char* name, void* original)>;

// Changes the library's table of symbols, for dlsym and for the files that are yet to be bound to it, and
// mends those that have been. Its constructors must be yet to run. Throws std::runtime_error.
void substitute_functions(const MappedObject& library, const ChooseSubstitute& choose);

}  // namespace opencudart::takeover
