// A program's own resource, counted by the driver so that it lives as long as the graphs that use it.
#pragma once

#include <map>

#include "cpu_driver/core/handles.hpp"

namespace opencudart::cpu {

struct UserObject : HandleOwner<CUuserObject, CUDA_ERROR_INVALID_VALUE> {
  static constexpr const char* noun = "user object";

  CUhostFn destroy = nullptr;
  void* data = nullptr;
  std::uint64_t references = 0;

  // The last release runs the destructor, on a thread of the driver's.
  void release(std::uint64_t count);
};

// The references that one graph holds. A copy holds as many again.
class UserReferences {
 public:
  UserReferences() = default;
  UserReferences(const UserReferences& other);
  UserReferences& operator=(UserReferences other);
  ~UserReferences();

  // Takes over references that the caller holds.
  void adopt(const std::shared_ptr<UserObject>& object, std::uint64_t count);
  void release(const std::shared_ptr<UserObject>& object, std::uint64_t count);

 private:
  std::map<std::shared_ptr<UserObject>, std::uint64_t> counts_;
};

}  // namespace opencudart::cpu
