// The handles that programs hold. Each is a number that is never reused, so a stale one is always noticed.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "cpu_driver/core/refusal.hpp"

namespace opencudart::cpu {

// Process state of type T. It is never destroyed: other threads and exit handlers may still be calling.
template <typename T>
T& immortal() {
  static T& instance = *new T{};
  return instance;
}

// Ids of contexts, streams, pools and captures.
inline std::uint64_t next_id() {
  static std::uint64_t last = 0;
  return ++last;
}

// Handles look like aligned pointers, in a part of the address space where Linux maps nothing by itself.
template <typename Handle>
Handle new_handle() {
  return std::bit_cast<Handle>((std::uint64_t{1} << 44) + 16 * next_id());
}

// The base of an object that has a handle. `unknown` answers a handle that names no such object.
template <typename HandleType, CUresult unknown_result = CUDA_ERROR_INVALID_HANDLE>
struct HandleOwner {
  using Handle = HandleType;
  static constexpr CUresult unknown = unknown_result;

  Handle handle = new_handle<Handle>();
};

template <typename Object>
auto& published() {
  return immortal<std::unordered_map<typename Object::Handle, std::shared_ptr<Object>>>();
}

// Makes the object's handle valid, and keeps the object until it is withdrawn.
template <typename Object>
typename Object::Handle publish(const std::shared_ptr<Object>& object) {
  published<Object>().emplace(object->handle, object);
  return object->handle;
}

template <typename Object>
void withdraw(const Object& object) {
  // Extracted first, so that the object's destructor may use the table.
  const auto entry = published<Object>().extract(typename Object::Handle{object.handle});
}

template <typename Object>
std::shared_ptr<Object> try_lookup(typename Object::Handle handle) {
  const auto entry = published<Object>().find(handle);
  return entry == published<Object>().end() ? nullptr : entry->second;
}

template <typename Object>
std::shared_ptr<Object> lookup(typename Object::Handle handle, CUresult otherwise = Object::unknown) {
  auto object = try_lookup<Object>(handle);
  require(object != nullptr, otherwise, "{} is not a live {}", reinterpret_cast<const void*>(handle),
          Object::noun);
  return object;
}

// For the calls to which null is an invalid value, and not an invalid handle.
template <typename Object>
std::shared_ptr<Object> lookup_given(typename Object::Handle handle) {
  require(handle != nullptr, "the {} is null", Object::noun);
  return lookup<Object>(handle);
}

// A snapshot, which stays good while objects come and go.
template <typename Object>
std::vector<std::shared_ptr<Object>> all() {
  std::vector<std::shared_ptr<Object>> objects;
  for (const auto& [handle, object] : published<Object>()) objects.push_back(object);
  return objects;
}

}  // namespace opencudart::cpu
