// Works out a release's record from the libcudart_static.a that NVIDIA published for it.
#pragma once

#include "takeover/inspect/release.hpp"

namespace opencudart::takeover {

// Reads only the tables of sections, symbols and relocations, and takes checksums. Throws std::runtime_error,
// with what is wrong for the user, unless it is NVIDIA's archive for that major version.
Release release_from_archive(std::string_view name, std::string_view archive);

}  // namespace opencudart::takeover
