// The two parts of a path. These allocate nothing and throw nothing, so they serve before libc has started.
#pragma once

#include <string_view>

namespace opencudart {

// With its last slash, or empty if it has none.
constexpr std::string_view folder_of(std::string_view path) {
  return {path.begin(), path.begin() + (path.rfind('/') + 1)};
}

constexpr std::string_view file_name(std::string_view path) { return {folder_of(path).end(), path.end()}; }

}  // namespace opencudart
