// Heavy use of the runtime, named on the command line. Status 0 means that every result was right.
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <numeric>
#include <string>
#include <thread>

#include "runtime/tests/hazards/work.cuh"

namespace {

void check(cudaError_t result) { expect(result == cudaSuccess, cudaGetErrorName(result)); }

long resident_kib() {
  long size = 0;
  long resident = 0;
  std::ifstream{"/proc/self/statm"} >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE) / 1024;
}

void add_in_a_graph(int amount, cudaStream_t stream) {
  int* device = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaMalloc(&device, 32 * sizeof(int)));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  check(cudaMemsetAsync(device, 0, 32 * sizeof(int), stream));
  add<<<1, 32, 0, stream>>>(device, amount);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  check(cudaGraphLaunch(executable, stream));
  int sum = 0;
  check(cudaMemcpyAsync(&sum, device + 31, sizeof sum, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  expect(sum == amount, "the graph's sum");
  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));
  check(cudaFree(device));
}

void many_threads() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  std::vector<std::thread> threads(64);
  for (int index = 0; index < 64; ++index) {
    threads[index] = std::thread{[=] {
      for (int round = 0; round < 12; ++round) {
        const int amount = 100 * index + round;
        cudaStream_t stream = nullptr;
        int device = -1;
        check(cudaSetDevice((index + round) % devices));
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        check(add_on_device(amount, round == index % 12 ? large : 32, stream));
        add_in_a_graph(amount, stream);
        check(cudaStreamDestroy(stream));
        check(cudaGetDevice(&device));
        expect(device == (index + round) % devices, "the thread's own device");
      }
    }};
  }
  for (std::thread& thread : threads) thread.join();
}

// Copies that go round the staging ring several times, where it is filled another way than for short ones.
// Each byte is checked after a pinned copy, so that the two directions cannot hide each other's mistakes.
void long_copies() {
  constexpr size_t room = 100 << 20;
  std::vector<unsigned> numbers(room / sizeof(unsigned));
  std::vector<char> back(room);
  char* pinned = nullptr;
  char* device = nullptr;
  check(cudaMallocHost(&pinned, room));
  check(cudaMalloc(&device, room));
  for (const size_t offset : {0, 1, 4099}) {
    std::iota(numbers.begin(), numbers.end(), 77 * offset);
    const char* source = reinterpret_cast<const char*>(numbers.data()) + offset;
    const size_t count = room - 3 * offset;
    check(cudaMemcpy(device + offset, source, count, cudaMemcpyHostToDevice));
    check(cudaMemcpy(pinned, device + offset, count, cudaMemcpyDeviceToHost));
    check(cudaMemcpy(back.data() + offset, device + offset, count, cudaMemcpyDeviceToHost));
    expect(std::memcmp(pinned, source, count) == 0, "every byte to go up");
    expect(std::memcmp(back.data() + offset, source, count) == 0, "every byte to come down");
  }
}

// Prints by how many KiB the process grew after the first tenth of the rounds.
void repeat(int rounds, void (*step)()) {
  long early = 0;
  for (int round = 0; round < rounds; ++round) {
    if (round == rounds / 10) early = resident_kib();
    step();
  }
  std::printf("%ld\n", resident_kib() - early);
}

void short_thread() {
  std::thread{[] {
    check(add_on_device(1));
    cudaSetDevice(-1);  // Leaves an error behind.
  }}.join();
}

void fifty_calls() {
  check(add_on_device(1));
  for (int round = 0; round < 11; ++round) {
    int device = 0;
    cudaEvent_t event = nullptr;
    check(cudaGetDevice(&device));
    check(cudaSetDevice(device));
    check(cudaEventCreate(&event));
    check(cudaEventDestroy(event));
  }
}

// What a program does that checks its calls: it stops at an error, and releases what it has.
void one_job(size_t count) {
  cudaError_t first = cudaSuccess;
  const auto ok = [&](cudaError_t result) {
    if (first == cudaSuccess) first = result;
    return result == cudaSuccess;
  };
  cudaDeviceProp properties{};
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  void* pinned = nullptr;
  // These start the driver too, though they have no body to pass through the gate.
  expect(cudaGetErrorString(cudaSuccess) != nullptr, "a text");
  ok(cudaPeekAtLastError());
  if (ok(cudaSetDevice(0)) && ok(cudaGetDeviceProperties(&properties, 0)) && ok(cudaStreamCreate(&stream)) &&
      ok(cudaEventCreate(&event)) && ok(cudaMallocHost(&pinned, 4096)) &&
      ok(add_on_device(1, count, stream)) && ok(cudaEventRecord(event, stream)) &&
      ok(cudaEventSynchronize(event))) {
    ok(add_on_device(2));
  }
  if (pinned != nullptr) ok(cudaFreeHost(pinned));
  if (event != nullptr) ok(cudaEventDestroy(event));
  if (stream != nullptr) ok(cudaStreamDestroy(stream));
  std::puts(cudaGetErrorName(first));
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "many_threads") {
    many_threads();
  } else if (name == "long_copies") {
    long_copies();
  } else if (name == "short_threads") {
    repeat(10'000, short_thread);
  } else if (name == "million_calls") {
    repeat(20'000, fifty_calls);
  } else if (name == "one_mistake") {
    std::puts(cudaGetErrorName(cudaSetDevice(-1)));
  } else {
    expect(name == "one_job" || name == "small_job", "a known name");
    one_job(name == "one_job" ? large : 32);
  }
}
