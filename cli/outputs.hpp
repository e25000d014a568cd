// The files that a run's trace, report and timeline go to. Nothing of the user's may be lost to them.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace opencudart::cli {

// Checks every output that the environment names, and touches none. `flags` are those that were given.
// Returns the files that should hold this run alone. Throws Failure if a file holds anything but an earlier
// output of the same kind, or is named twice.
std::vector<std::filesystem::path> check_outputs(const std::set<std::string>& flags);

// Empties one of those, unless another run is using it.
void start_afresh(const std::filesystem::path& output);

}  // namespace opencudart::cli
