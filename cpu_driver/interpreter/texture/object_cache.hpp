// A worker's recent texture or surface objects, so that a fetch takes no lock that other workers want.
#pragma once

#include <array>

#include "cpu_driver/storage/textures.hpp"

namespace opencudart::cpu {

template <typename Object>
class ObjectCache {
 public:
  explicit ObjectCache(const ObjectTable<Object>& table) : table_{table} {}

  // Null if there is no such object. The pointer holds until the next call.
  [[nodiscard]] const Object* find(uint64_t handle) {
    Entry& entry = entries_[handle % entries_.size()];
    const uint64_t generation = table_.generation();
    if (!entry.object || entry.handle != handle || entry.generation != generation) {
      entry = {handle, generation, table_.find(handle)};
    }
    return entry.object.get();
  }

 private:
  struct Entry {
    uint64_t handle = 0;
    uint64_t generation = 0;
    std::shared_ptr<const Object> object;
  };

  const ObjectTable<Object>& table_;
  std::array<Entry, 8> entries_;
};

}  // namespace opencudart::cpu
