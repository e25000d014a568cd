// A program that makes the mistake named on its command line. The tests find lines by their // marks.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

__global__ void scale(float* values, int count) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) values[index] *= 2;
}

__global__ void __launch_bounds__(128) narrow() {}

__global__ void stray(int* nowhere) { *nowhere = 1; }

namespace {

constexpr size_t mib = 1 << 20;

void say(const char* what, cudaError_t result) { std::printf("%s: %s\n", what, cudaGetErrorName(result)); }

float* floats(size_t count) {
  float* values = nullptr;
  cudaMalloc(&values, count * sizeof(float));  // floats
  return values;
}

void bad_launches() {
  float* values = floats(256);
  scale<<<1, 2048>>>(values, 256);  // big block
  cudaGetLastError();
  scale<<<0, 256>>>(values, 256);
  scale<<<dim3(1, 70000), 256>>>(values, 256);
  scale<<<1, dim3(1, 1, 128)>>>(values, 256);
  scale<<<1, 256, 100000>>>(values, 256);
  narrow<<<1, 256>>>();
  int count = 256;
  void* arguments[] = {&values, &count};
  cudaLaunchCooperativeKernel(scale, 1000000, 256, arguments);  // cooperative
  cudaGetLastError();
  for (volatile int round = 0; round < 100; round = round + 1) cudaSetDevice(99);  // no device
  cudaGetLastError();
}

void bad_memory() {
  float* values = floats(256);
  std::vector<float> host(1024);
  cudaMemcpy(values + 16, host.data(), 1024, cudaMemcpyHostToDevice);  // overrun
  cudaMemcpy(nullptr, host.data(), 16, cudaMemcpyHostToDevice);
  cudaMemset(host.data(), 0, 16);
  cudaFree(values + 1);
  cudaFree(host.data());
  cudaFreeHost(values);
  void* huge = nullptr;
  cudaMalloc(&huge, size_t{1} << 50);
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventInterprocess);
  cudaEventCreate(&event);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, event, event);
  cudaStreamCreate(nullptr);
  cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20);
  cudaFree(values);  // before its use
  cudaMemcpy(host.data(), values, 16, cudaMemcpyDeviceToHost);
  cudaGetLastError();
}

void unread() {
  scale<<<1, 2048>>>(nullptr, 0);  // unread
  say("synchronised", cudaDeviceSynchronize());
}

void launch_stray() {
  float* values = floats(256);
  narrow<<<1, 1>>>();
  cudaDeviceSynchronize();
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  narrow<<<2, 1, 0, stream>>>();
  cudaStreamSynchronize(stream);
  narrow<<<3, 1>>>();
  cudaEventRecord(event);
  cudaEventSynchronize(event);
  for (volatile int round = 0; round < 3; round = round + 1) scale<<<1, 256>>>(values, 256);  // innocent
  stray<<<2, 32>>>(reinterpret_cast<int*>(8));                                                // guilty
}

void fault() {
  launch_stray();
  say("synchronised", cudaDeviceSynchronize());  // meets the fault
  cudaFree(nullptr);
  cudaGetLastError();
}

void capture() {
  float* values = floats(256);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scale<<<1, 256, 0, stream>>>(values, 256);
  std::thread{[&] { narrow<<<1, 1>>>(); }}.join();
  say("captured", cudaStreamEndCapture(stream, &graph));
  size_t nodes = 0;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  std::printf("nodes: %zu\n", nodes);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
  say("ran", cudaStreamSynchronize(stream));
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  cudaFree(values);
}

// The legacy stream may not be touched while a blocking stream is captured, and an empty copy does not.
void empty_copy() {
  float* values = floats(1);
  float host = 0;
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed);
  say("copied", cudaMemcpy(&host, values, 0, cudaMemcpyDeviceToHost));
  say("captured", cudaStreamEndCapture(cudaStreamPerThread, &graph));
}

void leak() {
  for (volatile int round = 0; round < 3; round = round + 1) floats(mib);  // leaks thrice
  void* pinned = nullptr;
  cudaMallocHost(&pinned, 4096);  // leaks pinned
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&array, &format, 64, 32);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaFree(floats(1));
}

void double_free() {
  float* values = floats(256);
  cudaFree(values);                // first free
  say("freed", cudaFree(values));  // second free
}

void free_late() {
  struct Held {
    ~Held() { cudaFree(values); }
    float* values = nullptr;
  };
  static Held held;
  floats(1);
  cudaDeviceReset();
  held.values = floats(256);
}

void fill_memory() {
  const auto show = [] {
    size_t free = 0;
    size_t total = 0;
    cudaDeviceProp properties{};
    cudaMemGetInfo(&free, &total);
    cudaGetDeviceProperties(&properties, 0);
    std::printf("free %zu, total %zu and %zu\n", free / mib, total / mib, properties.totalGlobalMem / mib);
  };
  void* first = nullptr;
  void* other = nullptr;
  size_t pitch = 0;
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  say("first", cudaMalloc(&first, 40 * mib));
  show();
  say("second", cudaMalloc(&other, 40 * mib));
  say("last error", cudaGetLastError());
  say("pitched", cudaMallocPitch(&other, &pitch, 4096, 10240));
  say("in a stream", cudaMallocAsync(&other, 40 * mib, nullptr));
  say("array", cudaMallocArray(&array, &format, 4096, 4096));
  say("pinned", cudaMallocHost(&other, 40 * mib));
  cudaFree(first);
  say("after a free", cudaMalloc(&other, 64 * mib));
  cudaDeviceReset();
  show();
}

void allocate_five() {
  for (int round = 0; round < 5; ++round) {
    void* block = &block;
    const cudaError_t result = cudaMalloc(&block, 16);
    std::printf("%d %d %d\n", result, cudaGetLastError(), block != nullptr);
  }
  narrow<<<1, 1>>>();
  say("launched", cudaGetLastError());
}

// No mistake: three rounds of copies and kernels in two streams.
void pipeline() {
  constexpr int count = 1 << 18;
  constexpr size_t bytes = count * sizeof(float);
  const auto lane = [] {
    float* values = floats(count);
    float* host = nullptr;
    cudaStream_t stream = nullptr;
    cudaMallocHost(&host, bytes);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int round = 0; round < 3; ++round) {
      cudaMemcpyAsync(values, host, bytes, cudaMemcpyHostToDevice, stream);
      scale<<<count / 256, 256, 0, stream>>>(values, count);
      cudaMemcpyAsync(host, values, bytes, cudaMemcpyDefault, stream);
    }
    say("lane", cudaStreamSynchronize(stream));
    cudaStreamDestroy(stream);
    cudaFreeHost(host);
    cudaFree(values);
  };
  lane();
  std::thread{[&] {
    pthread_setname_np(pthread_self(), "a\"b\\\n\x1b\xff");
    lane();
  }}.join();
}

void strange_text() {
  int device = 0;
  cudaDeviceGetByPCIBusId(&device, "a\"b\n\x1b[31m\xc2\x9b\xff");
  cudaGetLastError();
}

void crash_inside() {
  cudaFree(nullptr);
  cudaMemGetInfo(reinterpret_cast<size_t*>(8), nullptr);
}

void fork_child() {
  floats(1);
  std::fflush(stdout);
  if (fork() == 0) {
    int count = 0;
    cudaGetDeviceCount(&count);
    std::exit(0);
  }
  wait(nullptr);
}

// Prints by how many KiB the resident memory grew after the first tenth.
void many_calls() {
  const auto resident = [] {
    long size = 0;
    long pages = 0;
    std::ifstream{"/proc/self/statm"} >> size >> pages;
    return pages * getpagesize() / 1024;
  };
  constexpr int rounds = 10000;
  long early = 0;
  for (int round = 0; round < rounds; ++round) {
    if (round == rounds / 10) early = resident();
    cudaEvent_t event = nullptr;
    cudaEventCreate(&event);
    narrow<<<1, 1>>>();
    cudaEventRecord(event);
    cudaEventSynchronize(event);
    cudaEventDestroy(event);
  }
  std::printf("%ld\n", resident() - early);
}

}  // namespace

int main(int argc, char** argv) {
#define NAMED(function) {#function, function}
  const std::map<std::string, void (*)()> mistakes{
      NAMED(bad_launches),  NAMED(bad_memory), NAMED(unread),       NAMED(launch_stray), NAMED(fault),
      NAMED(capture),       NAMED(leak),       NAMED(double_free),  NAMED(free_late),    NAMED(fill_memory),
      NAMED(allocate_five), NAMED(pipeline),   NAMED(strange_text), NAMED(crash_inside), NAMED(fork_child),
      NAMED(many_calls),    NAMED(empty_copy)};
  const auto chosen = mistakes.find(argc > 1 ? argv[1] : "");
  if (chosen == mistakes.end()) return 64;
  chosen->second();
  return argc > 2 ? std::stoi(argv[2]) : 0;
}
