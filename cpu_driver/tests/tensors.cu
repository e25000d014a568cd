// Tensor copies, and warpgroups' products of what they have brought.
#include <cooperative_groups.h>
#include <cudaTypedefs.h>
#include <cuda_fp16.h>

#include <cuda/ptx>

#include "cpu_driver/tests/expect.cuh"

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

namespace {

constexpr cuuint32_t unit_steps[] = {1, 1, 1, 1};

template <typename Function>
Function from_driver(const char* name) {
  void* function = nullptr;
  EXPECT(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault) == cudaSuccess);
  return reinterpret_cast<Function>(function);
}

template <typename T>
CUresult encode(CUtensorMap& map, T* matrix, unsigned width, unsigned height, unsigned box_width,
                unsigned box_height, CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
  const cuuint64_t sizes[] = {width, height};
  const cuuint64_t stride = width * sizeof(T);
  const cuuint32_t box[] = {box_width, box_height};
  return from_driver<PFN_cuTensorMapEncodeTiled_v12000>("cuTensorMapEncodeTiled")(
      &map, sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix,
      sizes, &stride, box, unit_steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

int* counting(int count) {
  int* values = managed<int>(count);
  for (int index = 0; index < count; ++index) values[index] = 1 + index;
  return values;
}

__device__ void expect_bytes(uint64_t& barrier, unsigned size) {
  ptx::mbarrier_init(&barrier, 1);
  ptx::fence_proxy_async();
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, size);
}

__device__ void await(uint64_t& barrier) {
  while (!ptx::mbarrier_try_wait_parity(&barrier, 0)) continue;
}

// Block 0 brings a box to both. Each shows what it got, and adds it to the other tensor.
__global__ void __cluster_dims__(2)
    spread(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to, int* seen) {
  __shared__ alignas(1024) int box[8 * 32];
  __shared__ uint64_t barrier;
  expect_bytes(barrier, sizeof box);
  cg::this_cluster().sync();
  if (blockIdx.x == 0)
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, box, &from, {16, -2}, &barrier,
                              uint16_t{3});
  await(barrier);
  for (int index = 0; index < 8 * 32; ++index) seen[blockIdx.x * 8 * 32 + index] = box[index];
  ptx::cp_reduce_async_bulk_tensor(ptx::space_global, ptx::space_shared, ptx::op_add, &to, {16, 0}, box);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>{});
  cg::this_cluster().sync();
}

void test_tiles() {
  constexpr int width = 40;
  constexpr int height = 7;
  int* sums = managed<int>(width * height);
  int* seen = managed<int>(2 * 8 * 32);
  CUtensorMap from;
  CUtensorMap to;
  EXPECT(encode(to, sums, width, height, 64, 8, CU_TENSOR_MAP_SWIZZLE_128B) == CUDA_ERROR_INVALID_VALUE);
  EXPECT(encode(to, sums, width, height, 3, 8) == CUDA_ERROR_INVALID_VALUE);
  EXPECT(encode(to, sums, width, height, 32, 8, CU_TENSOR_MAP_SWIZZLE_128B) == CUDA_SUCCESS);
  EXPECT(encode(from, counting(width * height), width, height, 32, 8, CU_TENSOR_MAP_SWIZZLE_128B) ==
         CUDA_SUCCESS);
  spread<<<2, 1>>>(from, to, seen);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);

  const auto in_box = [](int x, int y) {
    return x >= 0 && x < width - 16 && y >= 2 ? 1 + (y - 2) * width + 16 + x : 0;
  };
  for (int index = 0; index < 2 * 8 * 32; ++index) {
    const int y = index / 32 % 8;
    EXPECT(seen[index] == in_box((index % 32) ^ (4 * y), y));
  }
  for (int index = 0; index < width * height; ++index)
    EXPECT(sums[index] == 2 * in_box(index % width - 16, index / width));
}

__global__ void gather_pixels(const __grid_constant__ CUtensorMap map, int* seen) {
  __shared__ alignas(128) int pixels[12][4];
  __shared__ uint64_t barrier;
  expect_bytes(barrier, sizeof pixels);
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [%0], [%1, {0, 0, "
      "0, 0}], [%2], {%3, %4};" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(pixels))),
      "l"(&map), "r"(static_cast<unsigned>(__cvta_generic_to_shared(&barrier))), "h"(uint16_t{2}),
      "h"(uint16_t{1})
      : "memory");
  await(barrier);
  for (int pixel = 0; pixel < 12; ++pixel) seen[pixel] = pixels[pixel][0] == 0 ? -1 : pixels[pixel][0] / 4;
}

// A padded 3 x 3 filter's middle right element, from the middle of one 3 x 3 image on into the next.
void test_im2col() {
  const cuuint64_t sizes[] = {4, 3, 3, 2};
  const cuuint64_t strides[] = {16, 48, 144};
  const int corner[] = {-1, -1};
  CUtensorMap map;
  EXPECT(from_driver<PFN_cuTensorMapEncodeIm2col_v12000>("cuTensorMapEncodeIm2col")(
             &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 4, counting(72), sizes, strides, corner, corner, 4, 12,
             unit_steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS);
  int* seen = managed<int>(12);
  gather_pixels<<<1, 1>>>(map, seen);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  constexpr int expected[] = {5, -1, 7, 8, -1, 10, 11, -1, 13, 14, -1, 16};
  for (int pixel = 0; pixel < 12; ++pixel) EXPECT(seen[pixel] == expected[pixel]);
}

// It makes a map of a row from nothing, and stores through it.
__global__ void build_map(CUtensorMap* published, int* row) {
  __shared__ alignas(128) CUtensorMap map;
  __shared__ alignas(128) int box[8];
  if (threadIdx.x == 0) {
    map = {};
    for (int index = 0; index < 8; ++index) box[index] = 1 + index;
    ptx::tensormap_replace_global_address(ptx::space_shared, &map, reinterpret_cast<uint64_t>(row));
    ptx::tensormap_replace_rank(ptx::space_shared, &map, 0);
    ptx::tensormap_replace_elemtype(ptx::space_shared, &map, ptx::n32_t<3>{});
    ptx::tensormap_replace_global_dim(ptx::space_shared, &map, ptx::n32_t<0>{}, 8);
    ptx::tensormap_replace_box_dim(ptx::space_shared, &map, ptx::n32_t<0>{}, 8);
    ptx::tensormap_replace_element_stride(ptx::space_shared, &map, ptx::n32_t<0>{}, 1);
    ptx::fence_proxy_async();
  }
  __syncwarp();
  ptx::tensormap_cp_fenceproxy(ptx::sem_release, ptx::scope_gpu, published, &map, ptx::n32_t<128>{});
  if (threadIdx.x != 0) return;
  ptx::fence_proxy_tensormap_generic(ptx::sem_acquire, ptx::scope_gpu, published, ptx::n32_t<128>{});
  ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, published, {4}, box);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>{});
}

void test_map_from_kernel() {
  int* row = managed<int>(12);
  build_map<<<1, 32>>>(managed<CUtensorMap>(1), row);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  for (int index = 0; index < 12; ++index) EXPECT(row[index] == (index / 4 == 1 ? index - 3 : 0));
}

constexpr int rows = 64;
constexpr int columns = 16;
constexpr int depth = 64;

__device__ uint64_t descriptor(const __half* start, uint64_t stride, uint64_t swizzle) {
  return __cvta_generic_to_shared(start) % 0x40000 / 16 | 1 << 16 | stride / 16 << 32 | swizzle << 62;
}

// Both factors are stored by rows, so B is transposed.
__global__ void multiply(const __grid_constant__ CUtensorMap a_map, const __grid_constant__ CUtensorMap b_map,
                         float* product) {
  __shared__ alignas(1024) __half a[rows][depth];
  __shared__ alignas(1024) __half b[depth][columns];
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) {
    expect_bytes(barrier, sizeof a + sizeof b);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, a, &a_map, {0, 0}, &barrier);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, b, &b_map, {0, 0}, &barrier);
  }
  __syncthreads();
  await(barrier);
  float sums[8] = {9, 9, 9, 9, 9, 9, 9, 9};
  for (int k = 0; k < depth; k += 16) {
    asm volatile(R"({ .reg .pred adds; setp.ne.s32 adds, %10, 0; wgmma.fence.sync.aligned;
        wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7}, %8, %9, adds, 1, -1, 0, 1;
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; })"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]), "+f"(sums[4]), "+f"(sums[5]),
                   "+f"(sums[6]), "+f"(sums[7])
                 : "l"(descriptor(&a[0][k], 8 * sizeof a[0], 1)), "l"(descriptor(b[k], 8 * sizeof b[0], 3)),
                   "r"(k)
                 : "memory");
  }
  for (int index = 0; index < 8; ++index) {
    const unsigned row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + index / 2 % 2 * 8;
    product[row * columns + index / 4 * 8 + threadIdx.x % 4 * 2 + index % 2] = sums[index];
  }
}

void test_product() {
  auto* a = managed<__half>(rows * depth);
  auto* b = managed<__half>(depth * columns);
  auto* product = managed<float>(rows * columns);
  for (int index = 0; index < rows * depth; ++index) a[index] = static_cast<float>(index * 7 % 13 - 6);
  for (int index = 0; index < depth * columns; ++index) b[index] = static_cast<float>(index * 5 % 11 - 5);
  CUtensorMap a_map;
  CUtensorMap b_map;
  EXPECT(encode(a_map, a, depth, rows, depth, rows, CU_TENSOR_MAP_SWIZZLE_128B) == CUDA_SUCCESS);
  EXPECT(encode(b_map, b, columns, depth, columns, depth, CU_TENSOR_MAP_SWIZZLE_32B) == CUDA_SUCCESS);
  multiply<<<1, 128>>>(a_map, b_map, product);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  for (int index = 0; index < rows * columns; ++index) {
    float sum = 0;
    for (int k = 0; k < depth; ++k)
      sum -= __half2float(a[index / columns * depth + k]) * __half2float(b[k * columns + index % columns]);
    EXPECT(product[index] == sum);
  }
}

}  // namespace

int main() {
  test_tiles();
  test_im2col();
  test_map_from_kernel();
  test_product();
  return verdict();
}
