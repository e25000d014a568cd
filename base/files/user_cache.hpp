// Where we keep what can be made again.
#pragma once

#include <cstdlib>
#include <string>

namespace opencudart {

// A folder of that name in the user's cache, which may not exist yet. Empty for a user who has no home.
inline std::string user_cache_folder(const std::string& name) {
  const auto absolute = [](const char* variable) {
    const char* path = secure_getenv(variable);
    return path != nullptr && *path == '/' ? std::string{path} : "";
  };
  if (const std::string caches = absolute("XDG_CACHE_HOME"); !caches.empty())
    return caches + "/opencudart/" + name;
  const std::string home = absolute("HOME");
  return home.empty() ? "" : home + "/.cache/opencudart/" + name;
}

}  // namespace opencudart
