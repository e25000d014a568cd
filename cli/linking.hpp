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

// What to do about a file that has NVIDIA's runtime inside, a line each.
std::vector<std::string> relink_advice(const Installation& installation, int major,
                                       const std::filesystem::path& file);

// What to do about a file that needs a major version which is not installed.
std::string missing_major_advice(int major);

}  // namespace opencudart::cli
