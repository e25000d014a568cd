// Work that the runtime does on its own account, and that a program must not be able to notice. The scenario
// is named on the command line, before the plugins' folder. Status 0 means that nothing was noticed.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include "runtime/tests/hazards/work.cuh"

namespace {

std::string plugins;

void check(cudaError_t result) { expect(result == cudaSuccess, cudaGetErrorName(result)); }

template <typename Work>
void while_capturing(const Work& work) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work(stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
}

void first_launch_in_captures() {
  constexpr int count = 8;
  check(cudaFree(nullptr));
  pthread_barrier_t together;
  pthread_barrier_init(&together, nullptr, count);
  std::array<std::thread, count> threads;
  for (std::thread& thread : threads) {
    thread = std::thread{[&] {
      while_capturing([&](cudaStream_t stream) {
        pthread_barrier_wait(&together);
        add<<<1, 1, 0, stream>>>(nullptr, 1);
        pthread_barrier_wait(&together);
      });
    }};
  }
  for (std::thread& thread : threads) thread.join();
}

void plugin_closed_in_a_capture() {
  void* plugin = dlopen((plugins + "/libhazard_plugin.so").c_str(), RTLD_NOW);
  expect(reinterpret_cast<int (*)(int, size_t)>(dlsym(plugin, "plugin_add"))(1, 32) == cudaSuccess,
         "its work");
  while_capturing([&](cudaStream_t) { dlclose(plugin); });
}

void large_copy_beside_a_capture() {
  std::vector<int> host(large);
  int* device = nullptr;
  cudaStream_t apart = nullptr;
  check(cudaMalloc(&device, large * sizeof(int)));
  check(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  while_capturing([&](cudaStream_t) {
    check(cudaMemcpyAsync(device, host.data(), large * sizeof(int), cudaMemcpyHostToDevice, apart));
  });
}

__global__ void count_torn(const int* values, size_t count, int* torn) {
  *torn += values[0] != values[count - 1];
}

// As where one thread swaps a model's weights while another uses them.
void work_beside_a_large_copy() {
  constexpr size_t count = 4 * large;
  const std::array<std::vector<int>, 2> versions{std::vector<int>(count, 1), std::vector<int>(count, 2)};
  int* values = nullptr;
  int* torn = nullptr;
  cudaStream_t blocking = nullptr;
  check(cudaMalloc(&values, count * sizeof(int)));
  check(cudaMallocHost(&torn, sizeof(int)));
  check(cudaStreamCreate(&blocking));
  check(cudaMemset(values, 0, count * sizeof(int)));
  *torn = 0;
  for (const auto& [copier, user] : {std::pair{cudaStream_t{}, cudaStream_t{}},
                                     {nullptr, blocking},
                                     {blocking, nullptr},
                                     {blocking, blocking}}) {
    std::atomic<bool> done = false;
    std::thread other{[&, stream = user] {
      for (; !done; usleep(1500)) count_torn<<<1, 1, 0, stream>>>(values, count, torn);
    }};
    for (int round = 0; round < 20; ++round) {
      check(cudaMemcpyAsync(values, versions[round % 2].data(), count * sizeof(int), cudaMemcpyDefault,
                            copier));
      usleep(2000);
    }
    done = true;
    other.join();
    check(cudaDeviceSynchronize());
    expect(*torn == 0, "no kernel to see half a copy");
  }
}

void large_copies_in_one_stream() {
  constexpr size_t count = large;
  int* values = nullptr;
  check(cudaMalloc(&values, count * sizeof(int)));
  const auto copy = [&](int value) {
    const std::vector<int> version(count, value);
    std::vector<int> seen(count);
    for (int round = 0; round < 30; ++round) {
      check(cudaMemcpy(values, version.data(), count * sizeof(int), cudaMemcpyDefault));
      check(cudaMemcpy(seen.data(), values, count * sizeof(int), cudaMemcpyDefault));
      expect(std::count(seen.begin(), seen.end(), seen[0]) == count, "no copy to see half of another");
    }
  };
  std::array others{std::thread{copy, 1}, std::thread{copy, 2}};
  copy(3);
  for (std::thread& other : others) other.join();
}

constexpr size_t page = 4096;
std::atomic<pid_t> handling_thread = 0;

// As in a collector that tracks its pages by protecting them.
void fault_in_a_copy() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* fault, void*) {
    handling_thread = gettid();
    mprotect(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(fault->si_addr) / page * page), page,
             PROT_READ | PROT_WRITE);
  };
  sigaction(SIGSEGV, &action, nullptr);
  constexpr size_t size = 32 << 20;
  auto* host =
      static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char* device = nullptr;
  check(cudaMalloc(&device, size));
  for (char round = 1; round < 12; ++round) {
    std::fill_n(host, size, round);
    mprotect(host + (round << 21), page, PROT_NONE);
    check(cudaMemcpy(device, host, size, cudaMemcpyHostToDevice));
    expect(handling_thread.exchange(0) == gettid(), "the handler to run on the caller's thread");
    std::fill_n(host, size, 0);
    mprotect(host + (round << 21), page, PROT_READ);
    check(cudaMemcpy(host, device, size, cudaMemcpyDeviceToHost));
    expect(handling_thread.exchange(0) == gettid(), "the handler to run on the caller's thread");
    expect(std::count(host, host + size, round) == size, "every byte to come back");
  }
}

}  // namespace

int main(int argc, char** argv) {
#define NAMED(function) {#function, function}
  const std::map<std::string, void (*)()> scenarios{
      NAMED(first_launch_in_captures), NAMED(plugin_closed_in_a_capture), NAMED(large_copy_beside_a_capture),
      NAMED(work_beside_a_large_copy), NAMED(large_copies_in_one_stream), NAMED(fault_in_a_copy)};
  // NOLINTNEXTLINE(readability-container-contains): nvcc compiles this as C++17.
  expect(argc == 3 && scenarios.count(argv[1]) != 0, "a scenario, and the plugins' folder");
  plugins = argv[2];
  scenarios.at(argv[1])();
}
