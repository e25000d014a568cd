// Runtime structures that are the start of the driver's. CUDA 12's end before the driver's reserved fields,
// so a cast would send the driver past their end.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstring>

namespace opencudart::runtime {

template <typename Runtime>
struct Prefix;

#define OPENCUDART_PREFIX(Runtime, Driver, last, with_reserved)                             \
  static_assert(offsetof(Runtime, last) == offsetof(Driver, last));                         \
  template <>                                                                               \
  struct Prefix<Runtime> {                                                                  \
    using Whole = Driver;                                                                   \
    static constexpr size_t bytes =                                                         \
        (with_reserved) ? sizeof(Driver) : offsetof(Runtime, last) + sizeof(Runtime::last); \
  }

// Programs often leave these reserved fields unset, which the driver would refuse.
OPENCUDART_PREFIX(cudaExternalMemoryBufferDesc, CUDA_EXTERNAL_MEMORY_BUFFER_DESC, flags, false);
OPENCUDART_PREFIX(cudaExternalMemoryHandleDesc, CUDA_EXTERNAL_MEMORY_HANDLE_DESC, flags, false);
OPENCUDART_PREFIX(cudaExternalSemaphoreHandleDesc, CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC, flags, false);

// The padding after CUDA 12's last member is the start of a reserved field, so it stays behind.
OPENCUDART_PREFIX(cudaResourceViewDesc, CUDA_RESOURCE_VIEW_DESC, lastLayer,
                  sizeof(cudaResourceViewDesc) == sizeof(CUDA_RESOURCE_VIEW_DESC));

// An argument for the driver, which lasts to the end of the expression:  cu.Function(Widened{description})
template <typename Runtime>
class Widened {
 public:
  using Whole = typename Prefix<Runtime>::Whole;

  explicit Widened(const Runtime* start) : is_null_{start == nullptr} {
    if (start != nullptr) std::memcpy(&whole_, start, Prefix<Runtime>::bytes);
  }

  operator const Whole*() const { return is_null_ ? nullptr : &whole_; }

 private:
  Whole whole_{};
  bool is_null_;
};

template <typename Runtime>
void store_prefix(const typename Prefix<Runtime>::Whole& whole, Runtime* out) {
  std::memcpy(out, &whole, Prefix<Runtime>::bytes);
}

}  // namespace opencudart::runtime
