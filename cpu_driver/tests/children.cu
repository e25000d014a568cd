// Kernels that launch kernels, linked as nvcc links them. The sets here have a value, which NVIDIA's device
// runtime 13.0 replaces with zero, so the conformance suite cannot have them.
#include <cstring>

#include "cpu_driver/tests/expect.cuh"

// NOLINTBEGIN(modernize-use-nullptr): it sees the launches' default arguments.
namespace {

__global__ void append(unsigned* digits, unsigned digit) { *digits = *digits * 10 + digit; }

__global__ void append_and_leave_a_tail(unsigned* digits) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 4);
  append<<<1, 1>>>(digits, 3);
}

__global__ void order(unsigned* digits) {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  *digits = 1;
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 6);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  append<<<1, 1, 0, stream>>>(digits, 2);
  append_and_leave_a_tail<<<1, 1, 0, stream>>>(digits);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(nullptr, event, 0);
  append<<<1, 1>>>(digits, 5);
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
}

__global__ void count_down(unsigned* count, unsigned left) {
  ++*count;
  if (left > 1) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(count, left - 1);
}

__global__ void add_one(unsigned* count) { atomicAdd(count, 1); }

__global__ void fan_out(unsigned* count) {
  add_one<<<dim3{1, 2, 3}, dim3{1, 1, 5}, 0, cudaStreamFireAndForget>>>(count);
}

// Only the second thread's launch is bad.
__global__ void ask(int* answers, char* name) {
  add_one<<<1, threadIdx.x * 2000 + 1>>>(reinterpret_cast<unsigned*>(answers + 7));
  answers[threadIdx.x] = cudaPeekAtLastError();
  if (threadIdx.x == 0) return;
  memcpy(name, cudaGetErrorName(cudaGetLastError()), 16);
  answers[2] = cudaGetLastError();
  cudaDeviceGetAttribute(&answers[3], cudaDevAttrWarpSize, 0);
  cudaGetDeviceCount(&answers[4]);
}

__global__ void release(void* block) { cudaFree(block); }

__global__ void move(char* bytes) {
#ifdef __CUDA_ARCH__  // Clang declares these only for the host.
  char* spare = nullptr;
  cudaMalloc(reinterpret_cast<void**>(&spare), 4);
  cudaMemsetAsync(spare, 'a', 4);
  cudaMemset2DAsync(bytes, 3, 'b', 3, 2);
  cudaMemcpy2DAsync(bytes, 3, spare, 2, 2, 2, cudaMemcpyDeviceToDevice);
  cudaMemcpyAsync(bytes + 6, bytes + 1, 2, cudaMemcpyDeviceToDevice);
  release<<<1, 1>>>(spare);
#endif
}

// As numba does it.
__global__ void rotate(unsigned* values, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned next = values[(blockIdx.x + 1) % gridDim.x];
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
    if (threadIdx.x == 0) values[blockIdx.x] = next;
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
  }
}

}  // namespace
// NOLINTEND(modernize-use-nullptr)

int main() {
  unsigned* words = managed<unsigned>(3);
  int* answers = managed<int>(8);
  char* name = managed<char>(17);
  char* bytes = managed<char>(9);
  unsigned* ring = managed<unsigned>(3);
  unsigned rounds = 4;
  ring[1] = 1;
  void* arguments[] = {&ring, &rounds};
  order<<<1, 1>>>(&words[0]);
  count_down<<<1, 1>>>(&words[1], 1000);
  fan_out<<<3, 40>>>(&words[2]);
  ask<<<1, 2>>>(answers, name);
  move<<<1, 1>>>(bytes);
  cudaLaunchCooperativeKernel(rotate, 3, 40, arguments);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  EXPECT(words[0] == 123456 && words[1] == 1000 && words[2] == 120 * 30);
  EXPECT(answers[0] == cudaSuccess && answers[1] == cudaErrorInvalidConfiguration &&
         answers[2] == cudaSuccess);
  EXPECT(answers[3] == 32 && answers[4] >= 1 && answers[7] == 1);
  EXPECT(std::strcmp(name, "cudaErrorInvalid") == 0);
  EXPECT(std::strcmp(bytes, "aabaabab") == 0);
  EXPECT(ring[0] == 1 && ring[1] == 0 && ring[2] == 0);
  return verdict();
}
