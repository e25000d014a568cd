// Whole files at paths that the program names. Both refuse on failure.
#pragma once

#include <string>

namespace opencudart::cpu {

// Device code. Gives up the lock meanwhile, since the path may be a pipe's.
std::string read_file(const char* path);
// Needs no lock.
void write_file(const char* path, const std::string& contents);

}  // namespace opencudart::cpu
