// The effects of CUDA 13.0's new functions that show in no result of their own.
#include <span>

#include "compat_tests/cases/runtime/effects/driver_calls.hpp"

using namespace compat;

COMPAT_CASE("query/the log's current place leaves out the messages before it") {
  const auto has_messages_after = [](cudaLogIterator place) {
    std::string buffer(25600, '\0');
    size_t size = buffer.size();
    PREPARE(cudaLogsDumpToMemory(&place, buffer.data(), &size, 0));
    return size > 0;
  };
  cudaLogIterator before = 0;
  cudaLogIterator after = 0;
  PREPARE(cudaSetDevice(0));
  OBSERVE(cudaLogsCurrent(&before, 0));
  kernels::launch_nothing(1, 4096);
  OBSERVE(cudaLogsCurrent(&after, 0));
  OBSERVE(has_messages_after(before));
  OBSERVE(has_messages_after(after));
}

COMPAT_CASE("hint/a batch names the managed ranges to discard", NEEDS_GPU) {
  struct Discard {
    void** ranges;
    size_t* sizes;
    size_t count;
    unsigned long long flags;
    cudaStream_t stream;
  };
  constexpr size_t count = 1 << 19;
  std::array<void*, 2> ranges{managed_ints(count), managed_ints(2 * count)};
  std::array sizes{count * sizeof(int), 2 * count * sizeof(int)};
  cudaStream_t stream = a_stream();
  std::string heard = "unheard";
  watch_driver(
      "cuMemDiscardBatchAsync",
      [&] { return cudaMemDiscardBatchAsync(ranges.data(), sizes.data(), 2, 0, stream); },
      [&](const void* arguments) {
        const Discard& it = *static_cast<const Discard*>(arguments);
        heard = words(it.count, std::ranges::equal(std::span{it.ranges, it.count}, ranges),
                      std::ranges::equal(std::span{it.sizes, it.count}, sizes), it.stream == stream);
      });
  OBSERVE(heard);
}
