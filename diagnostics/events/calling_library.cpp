#include "diagnostics/events/calling_library.hpp"

#include <set>
#include <unordered_map>
#include <utility>

#include "base/binaries/loaded_objects.hpp"
#include "base/binaries/nvidias_libraries.hpp"
#include "base/files/path.hpp"
#include "base/threads/published.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/events/text.hpp"

namespace opencudart::diagnostics {
namespace {

// Guarded by Lock::names.
struct KnownCallers {
  unsigned long long unloads = 0;
  std::unordered_map<const void*, CallingLibrary> by_address;
  std::set<std::string> names;
};

constinit Published<KnownCallers> known_callers;

}  // namespace

CallingLibrary library_at(const void* code) {
  KnownCallers& known = known_callers.get(std::make_unique<KnownCallers>);
  const unsigned long long unloads = unload_count();
  auto lock = locked(Lock::names);
  if (std::exchange(known.unloads, unloads) != unloads) known.by_address.clear();
  if (const auto found = known.by_address.find(code); found != known.by_address.end()) return found->second;
  lock.unlock();

  const std::optional<MappedObject> object = object_holding(code);
  const std::string_view path = object ? object->path : "generated code";
  const std::string name = quotable(file_name(path));
  lock.lock();
  return known.by_address[code] = {*known.names.insert(name).first, is_nvidias_library(name)};
}

}  // namespace opencudart::diagnostics
