// Correct kernels that a strict checker, or a simple scheduler, would get wrong.
#include "compat_tests/cases/kernel/support/probe.hpp"

extern "C" const unsigned char boundaries_image[], debug_boundaries_image[];

using namespace corpus;

namespace {

template <typename... Arguments>
void observe_block(const Module& module, const std::string& kernel, unsigned threads, unsigned shared_bytes,
                   Arguments... arguments) {
  const DeviceArray<Bits> results(std::size_t{8} * threads);
  PREPARE(module.run(kernel, {{1}, {threads}, shared_bytes}, results.address(), arguments...));
  observe_digest(kernel, results.read());
}

void observe_boundaries(const unsigned char* image) {
  const Module module{image};
  observe_block(module, "atomics_on_bytes", 5, 0, DeviceArray<char>(5).address());
  observe_block(module, "atomics_on_shorts", 3, 0, DeviceArray<short>(3).address());
  observe_block(module, "load_of_last_byte", 5, 0, DeviceArray{std::vector<char>(5, 3)}.address());
  observe_block(module, "seven_bytes", 7, 7);
  observe_block(module, "seven_shorts", 7, 14);
  observe_block(module, "seven_floats", 7, 28);
  observe_block(module, "rejoin_after_atomics", 64, 0, 2000);
  observe_block(module, "rejoin_after_arithmetic", 64, 0, 500'000);
  for (const char* kernel : {"arrive_and_leave", "split_cluster_barrier", "wait_that_times_out"})
    observe_block(module, kernel, 128, 0);
}

}  // namespace

COMPAT_CASE("boundaries/widened accesses, long loops and halves of barriers") {
  observe_boundaries(boundaries_image);
}

COMPAT_CASE("boundaries/the same in a debug build") { observe_boundaries(debug_boundaries_image); }
