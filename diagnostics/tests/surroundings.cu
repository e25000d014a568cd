// A program that treats its descriptors, its exit and its graphs' memory in the way named on its command
// line.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

constexpr size_t mib = 1 << 20;

void say(cudaError_t result) { std::printf("%s\n", cudaGetErrorName(result)); }

void leak() {
  void* block = nullptr;
  cudaMalloc(&block, 4);
}

// Takes every descriptor that anyone else may have had. Each must end up record this text and no more.
void fill_descriptors() {
  for (int count = 0; count < 1000; ++count) {
    const int data = open("data", O_RDWR | O_CREAT, 0644);
    if (data >= 0 && pwrite(data, "results\n", 8, 0) != 8) std::abort();
  }
  cudaSetDevice(-1);
  leak();
}

void close_inherited() {
  cudaFree(nullptr);
  for (int descriptor = 3; descriptor < 2048; ++descriptor) close(descriptor);
  fill_descriptors();
}

void close_standard_streams() {
  cudaFree(nullptr);
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  fill_descriptors();
}

void redirect_stderr() {
  dup2(open("log", O_WRONLY | O_CREAT, 0644), STDERR_FILENO);
  leak();
}

void leak_pool() {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool = nullptr;
  cudaMemPoolCreate(&pool, &properties);
}

template <void (*end)(int)>
void leak_then() {
  leak();
  end(0);
}

void exit_in_handler(int /*unused*/) {
  std::signal(SIGUSR1, [](int) { _exit(0); });
  std::raise(SIGUSR1);
}

// A graph that allocates 3 MiB, and may free it again.
struct Allocating {
  explicit Allocating(bool frees) {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&block, 3 * mib, cudaStreamPerThread);
    if (frees) cudaFreeAsync(block, cudaStreamPerThread);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphDestroy(graph);
  }
  Allocating(const Allocating&) = delete;
  Allocating& operator=(const Allocating&) = delete;
  ~Allocating() { cudaGraphExecDestroy(executable); }

  void launch() const {
    say(cudaGraphLaunch(executable, nullptr));
    cudaDeviceSynchronize();
  }

  void* block = nullptr;
  cudaGraphExec_t executable = nullptr;
};

void allocate_and_free() {
  void* block = nullptr;
  say(cudaMalloc(&block, 3 * mib));
  cudaFree(block);
}

void graph_never_launched() {
  const Allocating graph{false};
  allocate_and_free();
}

void graph_that_frees() {
  const Allocating graph{true};
  graph.launch();
  graph.launch();
  allocate_and_free();
}

void graphs_that_keep() {
  const Allocating first{false};
  const Allocating second{false};
  first.launch();
  second.launch();
  allocate_and_free();
  cudaFree(first.block);
  second.launch();
}

}  // namespace

int main(int argc, char** argv) {
#define NAMED(function) {#function, function}
  const std::map<std::string, void (*)()> scenarios{NAMED(close_inherited),
                                                    NAMED(close_standard_streams),
                                                    NAMED(fill_descriptors),
                                                    NAMED(redirect_stderr),
                                                    NAMED(leak_pool),
                                                    NAMED(graph_never_launched),
                                                    NAMED(graph_that_frees),
                                                    NAMED(graphs_that_keep),
                                                    {"_exit", leak_then<_exit>},
                                                    {"_Exit", leak_then<_Exit>},
                                                    {"quick_exit", leak_then<quick_exit>},
                                                    {"exit_in_handler", leak_then<exit_in_handler>}};
  const auto scenario = scenarios.find(argc > 1 ? argv[1] : "");
  if (scenario == scenarios.end()) return 64;
  scenario->second();
}
