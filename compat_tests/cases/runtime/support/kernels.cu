#include <cooperative_groups.h>

#include "compat_tests/cases/runtime/support/kernels.hpp"

namespace device {

__device__ int counter = 7;
__constant__ int table[4] = {1, 2, 3, 4};
__managed__ int managed = 11;

__global__ void nothing() {}

__global__ void add(int* values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

__global__ void mixed(char, double, int3, short*) {}

__global__ void use_shared(int* out, int index) {
  extern __shared__ volatile int dynamic[];
  dynamic[index] = index;
  *out = dynamic[index];
}

__global__ void __launch_bounds__(64) bounded() {
  __shared__ volatile int fixed[64];
  fixed[threadIdx.x] = 1;
  if (fixed[0] != 1) ++counter;
}

__global__ void sum_grid(int* out) {
  if (threadIdx.x == 0) atomicAdd(&out[1], 1);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0) out[0] = out[1];
}

__global__ void count_cluster(int* out) {
#if __CUDA_ARCH__ >= 900
  if (blockIdx.x == 0) *out = static_cast<int>(cooperative_groups::this_cluster().num_blocks());
#endif
}

__global__ void bump() {
  counter += table[3];
  ++managed;
}

__global__ void watch(const volatile int* watched, int* seen) {
  for (int naps = 0; naps < 5000 && *watched == 0; ++naps) __nanosleep(1'000'000);
  *seen = static_cast<int>(*watched != 0);
}

__global__ void fetch(cudaTextureObject_t texture, float x, float y, float* out) {
  *out = tex2D<float>(texture, x, y);
}

__global__ void fetch_linear(cudaTextureObject_t texture, int index, float* out) {
  *out = tex1Dfetch<float>(texture, index);
}

__global__ void store(cudaSurfaceObject_t surface, int x, int y, float value) {
  surf2Dwrite(value, surface, x * static_cast<int>(sizeof value), y);
}

}  // namespace device

namespace kernels {

void* const nothing = reinterpret_cast<void*>(device::nothing);
void* const add = reinterpret_cast<void*>(device::add);
void* const mixed = reinterpret_cast<void*>(device::mixed);
void* const use_shared = reinterpret_cast<void*>(device::use_shared);
void* const bounded = reinterpret_cast<void*>(device::bounded);
void* const sum_grid = reinterpret_cast<void*>(device::sum_grid);
void* const count_cluster = reinterpret_cast<void*>(device::count_cluster);

const void* const counter = &device::counter;
const void* const table = &device::table;
int& managed() { return device::managed; }

void launch_nothing(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  device::nothing<<<grid, block, shared, stream>>>();
}

void launch_add(int* values, int count, int amount, cudaStream_t stream) {
  device::add<<<1, count, 0, stream>>>(values, amount);
}

void launch_nested(int* values) { device::add<<<1, 3>>>((launch_add(values, 2, 1), values), 10); }

void launch_bump() { device::bump<<<1, 1>>>(); }

void launch_watch(const int* watched, int* seen, cudaStream_t stream) {
  device::watch<<<1, 1, 0, stream>>>(watched, seen);
}

void launch_fetch(cudaTextureObject_t texture, float x, float y, float* out) {
  device::fetch<<<1, 1>>>(texture, x, y, out);
}

void launch_fetch_linear(cudaTextureObject_t texture, int index, float* out) {
  device::fetch_linear<<<1, 1>>>(texture, index, out);
}

void launch_store(cudaSurfaceObject_t surface, int x, int y, float value) {
  device::store<<<1, 1>>>(surface, x, y, value);
}

}  // namespace kernels
