// Finds the relocatable device code in the host's object files, and in archives of them.
#pragma once

#include <string_view>
#include <vector>

namespace opencudart::cpu::ptx {

// Views of the fat binaries in either kind of file. Throws LoadError.
[[nodiscard]] std::vector<std::string_view> fat_binaries_in_objects(std::string_view file);

[[nodiscard]] bool is_object_or_archive(std::string_view file);

}  // namespace opencudart::cpu::ptx
