// Which runtimes a program will use, as far as that can be learnt before it runs.
#pragma once

#include <filesystem>

#include "cli/inspect/python.hpp"
#include "cli/installation.hpp"

namespace opencudart::cli {

// Of a compiled program or a library, with all that it loads: those that are linked dynamically or, if there
// are none, statically. Anything else has none.
Majors majors_of(const std::filesystem::path& binary);

// Those among its packages. Failing that, those of the system's toolkit that its frameworks link.
Majors majors_of(const PythonEnvironment& python);

}  // namespace opencudart::cli
