// Makes the mistake that its argument names, and prints the error that the runtime gave.
//
// The tests find the line that a report must name by the comment at its end.
#undef NDEBUG
#include <cassert>
#include <cstdio>
#include <functional>
#include <map>
#include <string>

__global__ void fill(int* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= count) values[i] = i;  // fill
}

__device__ __forceinline__ int peek(const int* values, int index) {
  return values[index];  // peek
}

__device__ __noinline__ int fetch(const int* values, int index) {
  return peek(values, index) + 1;  // fetch
}

__global__ void look_up(const int* values, int index, int* result) {
  *result = fetch(values, index);  // look_up
}

__global__ void index_shared(int index, int* result) {
  __shared__ volatile int tile[32];
  tile[threadIdx.x + index] = 1;  // index_shared
  *result = tile[0];
}

__global__ void index_local(int index, int* result) {
  volatile int own[8];
  own[index] = 1;  // index_local
  *result = own[0];
}

__global__ void use_heap(int index, int frees) {
  auto* block = static_cast<volatile int*>(malloc(5 * sizeof(int)));
  block[index] = 1;  // use_heap
  for (int i = 0; i < frees; ++i) free(const_cast<int*>(block));
}

__device__ __noinline__ int descend(volatile int* outer) {
  volatile int own = *outer;
  return own < 0 ? 0 : descend(&own) + own;
}

__global__ void recurse(int* result) { *result = descend(result); }

__global__ void call(void (*function)()) { function(); }

__global__ void assert_small() { assert(threadIdx.x < 2); }

__global__ void split_barrier() {
  if (threadIdx.x < 16) {
    __syncwarp();  // warp_barrier
  } else {
    __syncthreads();  // block_barrier
  }
}

__global__ void divide(float* values, float by) {
  values[threadIdx.x] = threadIdx.x / (threadIdx.x - by);  // divide
}

__global__ void subtract(float* result, float a, float b) { *result = a - b; }

__global__ void take_root(double* result, double a) { *result = sqrt(a); }

__global__ void use_maths(float* result, float a) { *result = tanhf(100 + 20 * a) + logf(a); }

__global__ void use_multicast(unsigned* values) {
  asm("multimem.ld_reduce.add.u32 %0, [%1];" : "=r"(*values) : "l"(values));
}

void show(cudaError_t error) { std::printf("%s\n", cudaGetErrorName(error)); }

int main(int, char** argv) {
  int* values = nullptr;
  int* result = nullptr;
  cudaMalloc(&values, 100 * sizeof(int));
  cudaMalloc(&result, sizeof(double));
  cudaMemset(result, 0, sizeof(double));
  const auto as_floats = reinterpret_cast<float*>(values);
  const std::map<std::string, std::function<void()>> mistakes{
      {"none", [&] { fill<<<2, 64>>>(values, 99); }},
      {"overrun", [&] { fill<<<2, 64>>>(values, 100); }},
      {"underrun", [&] { look_up<<<1, 1>>>(values, -2, result); }},
      {"freed", [&] { cudaFree(values), look_up<<<1, 1>>>(values, 3, result); }},
      {"null", [&] { look_up<<<1, 1>>>(nullptr, 0, result); }},
      {"host pointer", [&] { look_up<<<1, 1>>>(new int{}, 0, result); }},
      {"misaligned",
       [&] { look_up<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(values) + 2), 0, result); }},
      {"shared", [&] { index_shared<<<1, 32>>>(1, result); }},
      {"local", [&] { index_local<<<1, 1>>>(9, result); }},
      {"heap", [&] { use_heap<<<1, 1>>>(5, 1); }},
      {"double free", [&] { use_heap<<<1, 1>>>(4, 2); }},
      {"recursion", [&] { recurse<<<1, 1>>>(result); }},
      {"host function", [&] { call<<<1, 1>>>([] {}); }},
      {"assertion", [&] { assert_small<<<1, 4>>>(); }},
      {"barrier", [&] { split_barrier<<<1, 64>>>(); }},
      {"infinity", [&] { divide<<<1, 32>>>(as_floats, 7), divide<<<1, 32>>>(as_floats, 9); }},
      {"nan", [&] { take_root<<<1, 1>>>(reinterpret_cast<double*>(result), -1); }},
      {"nan from infinities", [&] { subtract<<<1, 1>>>(as_floats, INFINITY, INFINITY); }},
      {"large tanh", [&] { use_maths<<<1, 1>>>(as_floats, 5); }},
      {"negative log", [&] { use_maths<<<1, 1>>>(as_floats, -5); }},
      {"unsupported", [&] { use_multicast<<<1, 1>>>(nullptr), show(cudaGetLastError()); }},
      {"host dereference", [&] { std::printf("%d\n", *values); }},
  };
  mistakes.at(argv[1])();
  const cudaError_t launch = cudaGetLastError();
  show(launch != cudaSuccess ? launch : cudaDeviceSynchronize());
}
