// Large pageable copies, which a runtime may stage for itself, and the rules that it must keep if it does.
#include <cstring>
#include <thread>

#include "compat_tests/cases/runtime/support/props.hpp"
#include "compat_tests/cases/runtime/support/random_source.hpp"
#include "compat_tests/harness/children.hpp"

using namespace compat;

namespace {

constexpr size_t mib = 1 << 20;
constexpr size_t room = 44 * mib;
constexpr size_t large = 8 * mib;
using Bytes = std::vector<char>;

// Staging is on even with few cores, unless the environment has settled it.
void ask_for_staging() { setenv("OPENCUDART_COPY_THREADS", "3", /*replace=*/0); }

Bytes noise(size_t size, uint64_t seed) {
  Bytes bytes(size);
  auto* words = reinterpret_cast<uint64_t*>(bytes.data());
  for (size_t i = 0; i < size / sizeof seed; ++i) words[i] = (i + seed) * 0x9E3779B97F4A7C15;
  return bytes;
}

char* device_bytes(size_t size) {
  void* memory = nullptr;
  PREPARE(cudaMalloc(&memory, size));
  PREPARE(cudaMemset(memory, 0, size));
  PREPARE(cudaDeviceSynchronize());
  return static_cast<char*>(memory);
}

// Whether the bytes get there and back.
std::string round_trip(cudaStream_t stream, uint64_t seed = 1) {
  const Bytes sent = noise(large, seed);
  Bytes back(large);
  void* device = nullptr;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  PREPARE(cudaThreadExchangeStreamCaptureMode(&mode));
  PREPARE(cudaMalloc(&device, large));
  PREPARE(cudaThreadExchangeStreamCaptureMode(&mode));
  const cudaError_t up = cudaMemcpyAsync(device, sent.data(), large, cudaMemcpyHostToDevice, stream);
  const cudaError_t down = cudaMemcpyAsync(back.data(), device, large, cudaMemcpyDeviceToHost, stream);
  return words(up, down, back == sent);
}

void copy_at_random(unsigned seed, int rounds, std::initializer_list<size_t> sizes) {
  ask_for_staging();
  RandomSource rng{seed};
  // The device is filled and read through pinned memory, which is never staged.
  char* pinned = reinterpret_cast<char*>(pinned_ints(room / sizeof(int)));
  char* device = device_bytes(room);
  const std::array streams{cudaStream_t{}, cudaStreamPerThread, a_stream(), a_stream(cudaStreamDefault)};
  const Bytes source = noise(room, 1);
  const Bytes background = noise(room, 1 << 30);

  for (int round = 0; round < rounds; ++round) {
    const bool up = rng.one_in(2);
    const bool async = rng.one_in(2);
    const bool pitched = rng.one_in(3);
    const size_t bytes = rng.pick(sizes) + (rng.one_in(2) ? rng.below(mib) : 0);
    const size_t width = pitched ? rng.pick<size_t>({250, 4096, 30'001, 262'144, 300'000}) : bytes;
    const size_t height = bytes / width;
    const size_t to_pitch = width + rng.pick({0, 6, 12});
    const size_t from_pitch = width + rng.pick({0, 6, 12});
    const size_t to_offset = rng.below(100);
    const size_t from_offset = rng.below(100);
    const cudaMemcpyKind kind = rng.one_in(3) ? cudaMemcpyDefault
                                : up          ? cudaMemcpyHostToDevice
                                              : cudaMemcpyDeviceToHost;
    cudaStream_t stream = async ? streams[rng.below(streams.size())] : nullptr;

    // The device's bytes are still on their way when the copy is made.
    Bytes host = up ? source : background;
    std::memcpy(pinned, (up ? background : source).data(), room);
    PREPARE(cudaMemcpyAsync(device, pinned, room, cudaMemcpyHostToDevice, stream));
    char* to = (up ? device : host.data()) + to_offset;
    const char* from = (up ? host.data() : device) + from_offset;
    cudaError_t result = cudaSuccess;
    if (pitched) {
      result = async ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, stream)
                     : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
    } else {
      result = async ? cudaMemcpyAsync(to, from, bytes, kind, stream) : cudaMemcpy(to, from, bytes, kind);
    }

    // The source may be reused at once, and a pageable destination read.
    if (up) {
      std::memset(host.data(), 0, room);
      PREPARE(cudaMemcpyAsync(pinned, device, room, cudaMemcpyDeviceToHost, stream));
      PREPARE(cudaStreamSynchronize(stream));
    }
    const Bytes arrived = up ? Bytes(pinned, pinned + room) : host;
    Bytes expected = background;
    for (size_t row = 0; row < height; ++row)
      std::memcpy(&expected[to_offset + row * to_pitch], &source[from_offset + row * from_pitch], width);
    observe(words(up ? "up" : "down", async ? "async" : "blocking", width, "by", height, "kind", kind),
            words(result, arrived == expected));
    PREPARE(cudaDeviceSynchronize());
  }
}

}  // namespace

COMPAT_CASE("large-copy/every byte arrives and no other changes, over sizes, offsets, pitches and streams") {
  copy_at_random(1, 30, {4 * mib - 1, 4 * mib, 16 * mib, 33 * mib});
}

COMPAT_CASE("large-copy/the same holds from 1 to 4 MiB") { copy_at_random(3, 20, {mib, 2 * mib, 3 * mib}); }

COMPAT_CASE("large-copy/an upload of 1 MiB does not wait for its stream, and reads its source at once") {
  ask_for_staging();
  Bytes host(mib, 1);
  char* device = device_bytes(mib);
  cudaStream_t stream = a_stream();
  {
    const StreamBlocker blocker{stream};
    OBSERVE(cudaMemcpyAsync(device, host.data(), mib, cudaMemcpyHostToDevice, stream));
    host.assign(mib, 2);
  }
  OBSERVE(cudaStreamSynchronize(stream));
  OBSERVE(contents(device + mib - sizeof(int), 1));
}

COMPAT_CASE("large-copy/threads copy side by side, in streams of their own and in shared ones") {
  ask_for_staging();
  std::array<bool, 10> are_whole{};
  std::vector<std::jthread> threads;
  threads.reserve(are_whole.size());
  const std::array shared{a_stream(), cudaStream_t{}};
  for (size_t i = 0; i < are_whole.size(); ++i) {
    cudaStream_t stream = i < 4 ? shared[i % 2] : a_stream();
    threads.emplace_back([&, i, stream, device = device_bytes(large)] {
      are_whole[i] = true;
      for (size_t round = 0; round < 6; ++round) {
        const size_t bytes = large - (i + round) % 7 * (mib + 8);
        const Bytes sent = noise(bytes, (i * 8 + round) << 24);
        Bytes back(bytes);
        cudaMemcpyAsync(device, sent.data(), bytes, cudaMemcpyHostToDevice, stream);
        cudaMemcpyAsync(back.data(), device, bytes, cudaMemcpyDeviceToHost, stream);
        are_whole[i] &= back == sent;
      }
    });
  }
  threads.clear();
  for (const bool is_whole : are_whole) OBSERVE(is_whole);
}

COMPAT_CASE("long/large copies") { copy_at_random(2, 150, {4 * mib - 1, 4 * mib, 16 * mib, 33 * mib}); }

COMPAT_CASE(
    "large-copy/a copy follows the earlier work of its stream, and of the streams that it waits for") {
  ask_for_staging();
  static Bytes source(large);
  char* device = device_bytes(large);
  cudaStream_t blocking = a_stream(cudaStreamDefault);
  cudaStream_t own = a_stream();
  const auto write_late = [](void* value) {
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    std::memset(source.data(), *static_cast<int*>(value), large);
  };
  int value = 0;
  for (const auto& [earlier, later] : {std::pair{own, own}, {blocking, nullptr}, {nullptr, blocking}}) {
    ++value;
    PREPARE(cudaLaunchHostFunc(earlier, write_late, &value));
    OBSERVE(cudaMemcpyAsync(device, source.data(), large, cudaMemcpyHostToDevice, later));
    OBSERVE(contents(device + large - sizeof(int), 1));  // NVIDIA's reads the first bytes before it waits.
  }

  // Another stream's unfinished work holds nothing up.
  const StreamBlocker blocker{own};
  OBSERVE(cudaMemcpy(source.data(), device, large, cudaMemcpyDeviceToHost));
  OBSERVE(cudaStreamQuery(own));
}

COMPAT_CASE("large-copy/a copy that overruns, or has the wrong kind, is refused with nothing written") {
  ask_for_staging();
  Bytes host = noise(2 * large, 1);
  char* device = device_bytes(large);
  OBSERVE(cudaMemcpy(device + 1, host.data(), large, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemcpy(host.data(), device, large + 1, cudaMemcpyDefault));
  OBSERVE(cudaMemcpy2D(device, 8192, host.data(), 4096, 4096, 1025, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemcpy2D(device, 4095, host.data(), 4096, 4096, 1025, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemcpy(device, host.data(), large, cudaMemcpyDeviceToHost));
  OBSERVE(cudaMemcpy(host.data(), device, large, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemcpy(device, nullptr, large, cudaMemcpyHostToDevice));
  OBSERVE(contents(device, 2));
  OBSERVE(host == noise(2 * large, 1));
  fault_the_device();
  OBSERVE(cudaMemcpy(device, host.data(), large, cudaMemcpyHostToDevice));
}

COMPAT_CASE("large-copy/the first one lands while a kernel spins for it") {
  ask_for_staging();
  const Bytes ones(large, 1);
  char* device = device_bytes(large);
  int* seen = device_ints();
  cudaStream_t copying_stream = a_stream();
  kernels::launch_watch(reinterpret_cast<int*>(device + large) - 1, seen, a_stream());
  OBSERVE(cudaMemcpyAsync(device, ones.data(), large, cudaMemcpyHostToDevice, copying_stream));
  OBSERVE(contents(seen, 1));
}

COMPAT_CASE("large-copy/a captured one becomes a node, and others leave a capture alone") {
  ask_for_staging();
  Bytes host(large);
  char* device = device_bytes(large);
  cudaStream_t stream = a_stream();
  cudaStream_t other = a_stream();
  cudaGraph_t graph = nullptr;
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OBSERVE(cudaMemcpyAsync(device, host.data(), large, cudaMemcpyHostToDevice, stream));
  on_new_thread([&] { OBSERVE(round_trip(other)); });
  OBSERVE(round_trip(nullptr));
  OBSERVE(cudaStreamEndCapture(stream, &graph));
  OBSERVE(node_count(graph));
  host[0] = 9;
  OBSERVE(cudaGraphLaunch(instantiated(graph), stream));
  OBSERVE(contents(device, 1));

  PREPARE(cudaStreamBeginCapture(stream = a_stream(cudaStreamDefault), cudaStreamCaptureModeGlobal));
  OBSERVE(cudaMemcpy(device, host.data(), large, cudaMemcpyHostToDevice));
  OBSERVE(cudaStreamEndCapture(stream, &graph));
}

COMPAT_CASE(
    "large-copy/they go on working in many threads, after resets, in the program's own context, and at "
    "exit") {
  ask_for_staging();
  OBSERVE(round_trip(nullptr));
  std::array<std::string, 8> results;
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (size_t i = 0; i < results.size(); ++i)
    threads.emplace_back([&, i] { results[i] = round_trip(cudaStreamPerThread, i << 24); });
  threads.clear();
  for (const std::string& result : results) OBSERVE(result);

  PREPARE(cudaDeviceReset());
  OBSERVE(round_trip(nullptr));
  PREPARE(DRIVER(cuDevicePrimaryCtxReset)(0));
  OBSERVE(round_trip(nullptr));
  PREPARE(cudaDeviceReset());
  CUcontext own = a_context();
  OBSERVE(round_trip(nullptr));
  OBSERVE(primary_is_active());
  cudaStream_t own_stream = a_stream();
  PREPARE(cudaSetDevice(0));
  OBSERVE(round_trip(nullptr));
  OBSERVE(round_trip(own_stream));
  PREPARE(DRIVER(cuCtxDestroy)(own));
  OBSERVE(round_trip(nullptr));

  Bytes host(large);
  char* device = device_bytes(large);
  observe("a child", in_child([&] {
            OBSERVE(cudaMemcpy(device, host.data(), large, cudaMemcpyHostToDevice));
            std::_Exit(0);
          }));
  OBSERVE(round_trip(nullptr));
  std::atexit([] { OBSERVE(round_trip(nullptr)); });
}
