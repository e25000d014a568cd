// What stands behind a program's name: its file, its interpreter and its libraries.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opencudart::cli {

// The file that execvp would run, if there is one.
std::optional<std::filesystem::path> find_program(const std::string& name);

// The words after a script's #!, or none.
std::vector<std::string> interpreter_of(const std::filesystem::path& script);

// Whether the kernel would give the program rights that its caller lacks. The loader then ignores LD_PRELOAD,
// and the runtime its settings.
bool gains_privileges(const std::filesystem::path& program);

struct Libraries {
  std::vector<std::filesystem::path> found;
  std::vector<std::string> missing;
};

// All that the loader would load with a file, however indirectly.
Libraries libraries_of(const std::filesystem::path& file);

}  // namespace opencudart::cli
