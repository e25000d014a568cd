// Does a little of everything that a setting can change, and prints what a program can see of that.
//   shows_settings [copy | fault]
#include <glob.h>

#include <cstdio>
#include <cstring>

namespace {

__global__ void divide(float* value) {
  if (blockIdx.x == 0) *value /= *value;
}

void show(const char* what, cudaError_t result) { std::printf("%s: %s\n", what, cudaGetErrorName(result)); }

void show_devices() {
  int count = 0;
  cudaDeviceProp device{};
  cudaGetDeviceCount(&count);
  cudaGetDeviceProperties(&device, 0);
  std::printf("devices: %d\nname: %s\ncapability: %d.%d\nbytes: %zu\n", count, device.name, device.major,
              device.minor, device.totalGlobalMem);
}

void show_threads() {
  glob_t threads{};
  glob("/proc/self/task/*", 0, nullptr, &threads);
  std::printf("threads: %zu\n", threads.gl_pathc);
  globfree(&threads);
}

}  // namespace

int main(int count, char** words) {
  const char* extra = count > 1 ? words[1] : "";
  show_devices();
  cudaSetDevice(-1);

  constexpr size_t bytes = 8 << 20;
  float* leaked = nullptr;
  float* freed = nullptr;
  show("first allocation", cudaMalloc(&leaked, bytes));
  show("second allocation", cudaMalloc(&freed, 4));
  cudaFree(freed);
  show("use after free", cudaMemset(freed, 0, 4));
  if (leaked == nullptr) return 0;

  cudaMemset(leaked, 0, 4);
  divide<<<64, 1>>>(std::strcmp(extra, "fault") == 0 ? nullptr : leaked);
  cudaDeviceSynchronize();
  if (std::strcmp(extra, "copy") == 0) {
    static char pageable[8 * bytes];  // Workers start one by one, and only while there is work for them.
    void* device = nullptr;
    cudaMalloc(&device, sizeof pageable);
    for (int round = 0; round < 10; ++round)
      cudaMemcpy(device, pageable, sizeof pageable, cudaMemcpyHostToDevice);
  }
  show_threads();
}
