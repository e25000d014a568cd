// Reads a whole file, for the parts that cannot afford streams.
#pragma once

#include <string>

namespace opencudart {

// Empty if it cannot be read. Streams would bring their locales into every library that links this.
std::string read_file(const std::string& path);

}  // namespace opencudart
