// The cores and the memory that are near a device. A CPU device runs on all that the process may use.
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <span>

#include "cpu_libraries/nvml/library.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::nvml;

namespace {

template <typename Predicate>
void write_set(nvmlDevice_t device, std::span<unsigned long> words, nvmlAffinityScope_t scope,
               const Predicate& is_member) {
  constexpr size_t word_bits = sizeof(unsigned long) * CHAR_BIT;
  slot_of(device);
  require(words.data() != nullptr && !words.empty(), NVML_ERROR_INVALID_ARGUMENT, "the set has no room");
  require(scope <= NVML_AFFINITY_SCOPE_SOCKET, NVML_ERROR_INVALID_ARGUMENT, "{} is not a scope", scope);
  std::ranges::fill(words, 0);
  for (size_t bit = 0; bit < std::min<size_t>(words.size() * word_bits, CPU_SETSIZE); ++bit) {
    if (is_member(bit)) words[bit / word_bits] |= 1UL << bit % word_bits;
  }
}

}  // namespace

nvmlReturn_t nvmlDeviceGetCpuAffinityWithinScope(nvmlDevice_t device, unsigned cpuSetSize,
                                                 unsigned long* cpuSet, nvmlAffinityScope_t scope) {
  return enter([&] {
    cpu_set_t cores{};
    require(sched_getaffinity(getpid(), sizeof cores, &cores) == 0, NVML_ERROR_UNKNOWN,
            "the process's affinity cannot be read");
    write_set(device, {cpuSet, cpuSetSize}, scope, [&](size_t core) { return CPU_ISSET(core, &cores); });
  });
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned cpuSetSize, unsigned long* cpuSet) {
  return nvmlDeviceGetCpuAffinityWithinScope(device, cpuSetSize, cpuSet, NVML_AFFINITY_SCOPE_NODE);
}

// A kernel without NUMA lists no node, and has node 0.
nvmlReturn_t nvmlDeviceGetMemoryAffinity(nvmlDevice_t device, unsigned nodeSetSize, unsigned long* nodeSet,
                                         nvmlAffinityScope_t scope) {
  return enter([&] {
    write_set(device, {nodeSet, nodeSetSize}, scope, [](size_t node) {
      return node == 0 || access(fmt::format("/sys/devices/system/node/node{}", node).c_str(), F_OK) == 0;
    });
  });
}
