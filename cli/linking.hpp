// How to link a program to opencudart, in words that can be pasted into a shell.
#pragma once

#include <string>
#include <vector>

#include "cli/installation.hpp"

namespace opencudart::cli {

enum class Library { shared, archive };

// The same flags serve gcc, clang and nvcc.
std::string link_flags(const Installation& installation, int major, Library library);

// The major version of the nvcc on PATH, whose headers a program will have been compiled with, or else our
// newest. Throws Failure if that version is not installed.
int major_to_link(const Installation& installation);

}  // namespace opencudart::cli
