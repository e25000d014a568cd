// opencudart add-release: teaches takeover a release of NVIDIA's static runtime.
#pragma once

#include <filesystem>
#include <string>

namespace opencudart::cli {

// Writes the release's record into the folder, or the user's own if that is empty, and returns its path.
// Throws Failure.
std::filesystem::path add_release(const std::string& version, const std::filesystem::path& archive,
                                  std::filesystem::path folder);

}  // namespace opencudart::cli
