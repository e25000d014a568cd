// The cores and the memory that are near a device. A CPU device runs on all that the process may use.
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <set>
#include <span>
#include <string>

#include "base/threads/affinity.hpp"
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
  for (size_t bit = 0; bit < words.size() * word_bits; ++bit) {
    if (is_member(bit)) words[bit / word_bits] |= 1UL << bit % word_bits;
  }
}

}  // namespace

nvmlReturn_t nvmlDeviceGetCpuAffinityWithinScope(nvmlDevice_t device, unsigned cpuSetSize,
                                                 unsigned long* cpuSet, nvmlAffinityScope_t scope) {
  return enter([&] {
    const opencudart::Affinity cores{getpid()};
    require(cores.count() > 0, NVML_ERROR_UNKNOWN, "the process's affinity cannot be read");
    write_set(device, {cpuSet, cpuSetSize}, scope, [&](size_t core) { return cores.has(core); });
  });
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned cpuSetSize, unsigned long* cpuSet) {
  return nvmlDeviceGetCpuAffinityWithinScope(device, cpuSetSize, cpuSet, NVML_AFFINITY_SCOPE_NODE);
}

nvmlReturn_t nvmlDeviceGetMemoryAffinity(nvmlDevice_t device, unsigned nodeSetSize, unsigned long* nodeSet,
                                         nvmlAffinityScope_t scope) {
  return enter([&] {
    std::set<std::string> listed{"node0"};
    std::error_code no_numa;  // Such a kernel lists no node, and has node 0.
    for (const auto& entry : std::filesystem::directory_iterator{"/sys/devices/system/node", no_numa})
      listed.insert(entry.path().filename());
    write_set(device, {nodeSet, nodeSetSize}, scope,
              [&](size_t node) { return listed.contains(fmt::format("node{}", node)); });
  });
}
