// Finds the runtime's functions by name, however the runtime was linked.
#pragma once

#include <string>

namespace compat {

// Null if the runtime has no such function.
void* runtime_symbol(const std::string& name);

}  // namespace compat
