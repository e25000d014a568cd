// Which runtimes a program will use, as far as that can be learnt before it runs.
#pragma once

#include <filesystem>
#include <vector>

#include "cli/inspect/python.hpp"
#include "cli/installation.hpp"

namespace opencudart::cli {

struct Needs {
  struct StaticRuntime {
    std::filesystem::path file;
    int major;
    bool is_ours;
  };

  Majors majors;  // Those linked dynamically.
  std::vector<StaticRuntime> static_runtimes;
};

// Of a compiled program or a library, with all that it loads. Anything else has none.
Needs needs_of(const std::filesystem::path& binary);

// Those among its packages. Failing that, those of the system's toolkit that its frameworks link.
Majors majors_of(const PythonEnvironment& python);

}  // namespace opencudart::cli
