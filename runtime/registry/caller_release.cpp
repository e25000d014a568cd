#include "runtime/registry/caller_release.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "base/binaries/fat_binary.hpp"
#include "base/binaries/fat_binary_layout.hpp"
#include "base/binaries/image_size.hpp"
#include "base/binaries/load_error.hpp"
#include "base/binaries/loaded_objects.hpp"
#include "base/threads/published.hpp"
#include "runtime/core/locks.hpp"
#include "runtime/core/thread_state.hpp"
#include "runtime/registry/displaced_runtime.hpp"
#include "runtime/registry/registry.hpp"

namespace opencudart::runtime {
namespace {

// nvcc writes the newest PTX that it knows. This is the first release that knew it, or 0 if that is of
// another major version.
int release_of_ptx(size_t major, size_t minor) {
  constexpr std::array cuda_12{12000, 12010, 12020, 12030, 12040, 12050, 12070, 12080, 12090};
  if (CUDART_VERSION / 1000 == 12) return major == 8 && minor < cuda_12.size() ? cuda_12[minor] : 0;
  return major == 9 ? 13000 + 10 * static_cast<int>(minor) : 0;
}

int release_of_container(const char* container) try {
  const uint64_t size = declared_size({container, sizeof(fat_binary::ContainerHeader)});
  int release = 0;
  for (const FatBinaryEntry& entry : read_fat_binary({container, size}).entries) {
    if (entry.is_ptx)
      release = std::max(release, release_of_ptx(entry.ptx_version / 10, entry.ptx_version % 10));
  }
  return release;
} catch (const LoadError&) {
  return 0;
}

// The object is running, so its own fat binaries stay mapped while they are read.
int compiler_release(const LoadedObject& object) {
  int release = 0;
  for (const FatBinary* binary : registry().complete_binaries()) {
    const auto* wrapper = static_cast<const fat_binary::Wrapper*>(binary->wrapper.load());
    if (!object.holds(wrapper) || wrapper->magic != fat_binary::wrapper_magic) continue;
    if (object.holds(wrapper->container))
      release = std::max(release, release_of_container(wrapper->container));
    if (wrapper->version != 2 || wrapper->unlinked == nullptr) continue;
    for (const char* const* next = wrapper->unlinked; object.holds(*next); ++next)
      release = std::max(release, release_of_container(*next));
  }
  return release;
}

int find_release(const void* code) {
  const std::vector<LoadedObject> objects = loaded_objects();
  const auto found = std::ranges::find_if(objects, [&](const LoadedObject& it) { return it.holds(code); });
  const LoadedObject& caller = found != objects.end() ? *found : objects.front();  // Generated code has none.
  const int release = std::max(displaced_release(caller.path.c_str()), compiler_release(caller));
  return release != 0 ? release : CUDART_VERSION;
}

// Finding out reads files, and some libraries ask before every launch.
struct KnownCallers {
  unsigned long long unloads = 0;
  std::unordered_map<const void*, int> releases;
};

constinit Published<KnownCallers> known_callers;

}  // namespace

int release_of_caller(const void* code) {
  if (const int linked = this_thread().caller.runtime.release; linked != 0) return linked;
  KnownCallers& known = known_callers.get(std::make_unique<KnownCallers>);
  const unsigned long long unloads = unload_count();
  {
    const auto lock = locked(Lock::registry);
    if (std::exchange(known.unloads, unloads) != unloads) known.releases.clear();
    if (const auto found = known.releases.find(code); found != known.releases.end()) return found->second;
  }
  const int release = find_release(code);
  const auto lock = locked(Lock::registry);
  return known.releases[code] = release;
}

}  // namespace opencudart::runtime
