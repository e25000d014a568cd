// Streams that signal Vulkan's semaphores, and wait for them.
#include "compat_tests/cases/runtime/interop/semaphores.hpp"

#include <cstring>
#include <filesystem>

#include "compat_tests/harness/children.hpp"

using namespace compat;

#define PER_THREAD(function) \
  reinterpret_cast<decltype(&(function))>(runtime_symbol(DOCTEST_TOSTR(function) "_ptsz"))

namespace {

// Tries a signal or a wait with each argument and field spoiled in turn. Every value is already reached.
template <typename Params>
void spoil_each(const char* name,
                cudaError_t (*use)(const cudaExternalSemaphore_t*, const Params*, unsigned, cudaStream_t)) {
  struct Call {
    const cudaExternalSemaphore_t* semaphores;
    Params* params;
    unsigned count = 1;
  };
  const std::vector<std::pair<const char*, void (*)(Call&)>> spoilers{
      {"nothing wrong", [](Call&) {}},
      {"no semaphores", [](Call& it) { it.semaphores = nullptr; }},
      {"a null semaphore", [](Call& it) { it.semaphores = kept<cudaExternalSemaphore_t>(); }},
      {"no parameters", [](Call& it) { it.params = nullptr; }},
      {"a count of zero", [](Call& it) { it.count = 0; }},
      {"nothing at all", [](Call& it) { it = {nullptr, nullptr, 0}; }},
      {"NvSci's flag", [](Call& it) { it.params->flags = 3; }},
      {"an unknown flag", [](Call& it) { it.params->flags = 0x100; }},
      {"a mutex's key", [](Call& it) { it.params->params.keyedMutex.key = 7; }},
      {"NvSci's fence", [](Call& it) { it.params->params.nvSciSync.reserved = 7; }},
      {"rubbish in the inner reserved field", [](Call& it) { it.params->params.reserved[3] = 7; }},
      {"rubbish in the outer reserved field", [](Call& it) { it.params->reserved[3] = 7; }},
  };
  survive_each(
      spoilers.size(), [&](size_t i) { return words(name, "with", spoilers[i].first); },
      [&](size_t i) {
        const TimelineSemaphore timeline;
        constexpr bool waits = std::is_same_v<Params, WaitParams>;
        if (waits) timeline.signal(4);
        Call call{kept(timeline.imported()), at_values<Params>({4})};
        spoilers[i].second(call);
        const cudaError_t result = use(call.semaphores, call.params, call.count, nullptr);
        const bool finished = finishes(nullptr);
        // Vulkan may learn of a signal a moment after the stream has ended.
        for (int tries = 0; result == cudaSuccess && timeline.value() == 0 && tries < 100; ++tries)
          std::this_thread::sleep_for(std::chrono::milliseconds{10});
        return words(result, finished, timeline.value());
      });
}

size_t open_files() { return std::ranges::distance(std::filesystem::directory_iterator{"/proc/self/fd"}); }

}  // namespace

COMPAT_CASE("semaphore/a stream waits for each timeline's value, and signals in order", NEEDS_GPU) {
  const std::array<TimelineSemaphore, 4> vulkan;
  const std::array awaited{vulkan[0].imported(), vulkan[1].imported()};
  const std::array signalled{vulkan[2].imported(), vulkan[3].imported()};
  constexpr std::uint64_t large = 1ULL << 33;
  int* values = device_ints();
  cudaStream_t stream = a_stream();
  kernels::launch_add(values, 1, 0, stream);  // Loading a kernel would wait for the stream.

  OBSERVE(cudaWaitExternalSemaphoresAsync(awaited.data(), at_values<WaitParams>({3, large}), 2, stream));
  kernels::launch_add(values, 2, 40, stream);
  OBSERVE(
      cudaSignalExternalSemaphoresAsync(signalled.data(), at_values<SignalParams>({7, large}), 2, stream));
  vulkan[0].signal(3);
  vulkan[1].signal(large - 1);
  OBSERVE(is_held_up(stream));
  OBSERVE(words(vulkan[2].value(), vulkan[3].value()));
  vulkan[1].signal(large);
  OBSERVE(finishes(stream));
  OBSERVE(words(vulkan[2].value(), vulkan[3].value()));
  OBSERVE(contents(values, 3));
}

COMPAT_CASE("semaphore/binary ones pass from a queue to a stream, and back", NEEDS_GPU) {
  const BinarySemaphore there;
  const BinarySemaphore back;
  cudaExternalSemaphore_t awaited = there.imported();
  cudaExternalSemaphore_t signalled = back.imported();
  cudaStream_t stream = a_stream();
  for (int round = 0; round < 2; ++round) {
    there.signal();
    OBSERVE(cudaWaitExternalSemaphoresAsync(&awaited, kept<WaitParams>(), 1, stream));
    OBSERVE(cudaSignalExternalSemaphoresAsync(&signalled, kept<SignalParams>(), 1, stream));
    OBSERVE(back.wait());
    OBSERVE(finishes(stream));
  }
}

COMPAT_CASE("semaphore/the per-thread twins take null for the thread's stream", NEEDS_GPU) {
  const TimelineSemaphore timeline;
  cudaExternalSemaphore_t semaphore = timeline.imported();
  OBSERVE(PER_THREAD(cudaWaitExternalSemaphoresAsync)(&semaphore, at_values<WaitParams>({1}), 1, nullptr));
  OBSERVE(
      PER_THREAD(cudaSignalExternalSemaphoresAsync)(&semaphore, at_values<SignalParams>({2}), 1, nullptr));
  OBSERVE(is_held_up(cudaStreamPerThread));
  // Work in the legacy stream would hold up this blocking one.
  cudaStream_t other = a_stream(cudaStreamDefault);
  PREPARE(cudaLaunchHostFunc(other, count_call, nullptr));
  OBSERVE(finishes(other));
  timeline.signal(1);
  OBSERVE(finishes(cudaStreamPerThread));
  OBSERVE(timeline.value());
}

COMPAT_CASE("semaphore/a bad argument or field, beside a real one", NEEDS_GPU) {
  spoil_each<SignalParams>("a signal", cudaSignalExternalSemaphoresAsync);
  spoil_each<WaitParams>("a wait", cudaWaitExternalSemaphoresAsync);
}

COMPAT_CASE("semaphore/an import needs the right type, and no flags", NEEDS_GPU) {
  const TimelineSemaphore timeline;
  const auto import = [](const cudaExternalSemaphoreHandleDesc& description) {
    cudaExternalSemaphore_t semaphore = nullptr;
    const cudaError_t result = cudaImportExternalSemaphore(&semaphore, &description);
    return words(result, semaphore != nullptr);
  };
  // The types between are of Windows or NvSci, and would take the descriptor for an address.
  for (const int type : {0, 1, 9, 11}) {
    cudaExternalSemaphoreHandleDesc description = timeline.exported();
    description.type = static_cast<cudaExternalSemaphoreHandleType>(type);
    observe(words("a timeline as type", type), import(description));
  }
  cudaExternalSemaphoreHandleDesc flagged = timeline.exported();
  flagged.flags = 1;
  OBSERVE(import(flagged));

  // Programs often set these three fields of a description on the stack, and no others.
  cudaExternalSemaphoreHandleDesc dirty;
  std::memset(&dirty, 0x55, sizeof dirty);
  dirty.type = flagged.type;
  dirty.handle.fd = timeline.exported().handle.fd;
  dirty.flags = 0;
  OBSERVE(import(dirty));
}

COMPAT_CASE("semaphore/destroying an import gives back its file, and leaves the semaphore", NEEDS_GPU) {
  const TimelineSemaphore timeline;
  cudaExternalSemaphore_t lasting = timeline.imported();
  const size_t before = open_files();
  cudaExternalSemaphore_t passing = timeline.imported();
  OBSERVE(open_files() > before);
  OBSERVE(cudaDestroyExternalSemaphore(passing));
  OBSERVE(open_files() > before);
  OBSERVE(cudaSignalExternalSemaphoresAsync(&lasting, at_values<SignalParams>({5}), 1, nullptr));
  OBSERVE(finishes(nullptr));
  OBSERVE(timeline.value());
}
