// What a kernel needs to know about a texture or surface object, found by the object's handle.
#pragma once

#include <cuda.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cpu_driver/storage/arrays.hpp"

namespace opencudart::cpu {

// A resource view, if there was one, is already applied to the format and the levels.
struct Texture {
  CUresourcetype resource = CU_RESOURCE_TYPE_ARRAY;
  CUarray_format format = CU_AD_FORMAT_FLOAT;
  unsigned channels = 1;
  unsigned array_flags = 0;       // CUDA_ARRAY3D_LAYERED, CUDA_ARRAY3D_CUBEMAP and so on.
  CUDA_TEXTURE_DESC sampling{};   // As the user gave it.
  std::vector<TexelGrid> levels;  // One, unless the texture is mipmapped.
  std::vector<std::shared_ptr<ArrayStorage>> storage;  // Keeps the levels alive.
};

struct Surface {
  std::shared_ptr<ArrayStorage> array;
};

// Safe from any thread. What find() returns stays usable after the object is destroyed.
template <typename Object>
class ObjectTable {
 public:
  using Handle = std::uint64_t;

  Handle insert(Object object) {
    auto shared = std::make_shared<const Object>(std::move(object));
    const std::scoped_lock lock{mutex_};
    objects_.emplace(++last_handle_, std::move(shared));
    return last_handle_;
  }

  bool remove(Handle handle) {
    const std::scoped_lock lock{mutex_};
    ++generation_;
    return objects_.erase(handle) != 0;
  }

  // Null if there is no such object. Handles are never reused.
  [[nodiscard]] std::shared_ptr<const Object> find(Handle handle) const {
    const std::scoped_lock lock{mutex_};
    const auto entry = objects_.find(handle);
    return entry == objects_.end() ? nullptr : entry->second;
  }

  // Changes whenever an earlier look-up may have become wrong.
  [[nodiscard]] std::uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

 private:
  mutable std::mutex mutex_;
  std::map<Handle, std::shared_ptr<const Object>> objects_;
  Handle last_handle_ = 0;
  std::atomic<std::uint64_t> generation_{1};
};

// The process's tables. They are never destroyed.
inline ObjectTable<Texture>& textures() {
  static auto& instance = *new ObjectTable<Texture>;
  return instance;
}

inline ObjectTable<Surface>& surfaces() {
  static auto& instance = *new ObjectTable<Surface>;
  return instance;
}

}  // namespace opencudart::cpu
