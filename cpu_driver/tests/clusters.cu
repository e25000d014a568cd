// Clusters, and what their blocks do in one another's shared memory.
#include <cooperative_groups.h>

#include <cuda/ptx>

#include "cpu_driver/tests/expect.cuh"

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

namespace {

constexpr unsigned threads = 64;

// Each round, every block takes the values of the next in its cluster.
__global__ void pass_round(unsigned* results, unsigned rounds) {
  __shared__ unsigned values[threads];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned block = blockIdx.x + gridDim.x * blockIdx.y;
  values[threadIdx.x] = 1000 * block + threadIdx.x;
  const unsigned* next = cluster.map_shared_rank(values, (cluster.block_rank() + 1) % cluster.num_blocks());
  for (unsigned round = 0; round < rounds; ++round) {
    cluster.sync();
    const unsigned taken = next[threadIdx.x];
    cluster.sync();
    values[threadIdx.x] = taken;
  }
  results[block * threads + threadIdx.x] = values[threadIdx.x];
}

cudaError_t launch_in_squares(dim3 grid, unsigned* results, cudaStream_t stream = nullptr) {
  cudaLaunchAttribute size{cudaLaunchAttributeClusterDimension};
  size.val.clusterDim = {2, 2, 1};
  const cudaLaunchConfig_t config{grid, threads, 0, stream, &size, 1};
  return cudaLaunchKernelEx(&config, pass_round, results, 4 * 50 + 1);
}

void expect_passed_once(const unsigned* results) {
  // The clusters of a grid of 4 x 2 are blocks 0 1 4 5 and 2 3 6 7.
  constexpr unsigned next[] = {1, 4, 3, 6, 5, 0, 7, 2};
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  for (unsigned index = 0; index < 8 * threads; ++index)
    EXPECT(results[index] == 1000 * next[index / threads] + index % threads);
}

void test_distributed_memory() {
  unsigned* results = managed<unsigned>(8 * threads);
  EXPECT(launch_in_squares({4, 2}, results) == cudaSuccess);
  expect_passed_once(results);
  EXPECT(launch_in_squares({4, 3}, results) == cudaErrorInvalidClusterSize);
  EXPECT(cudaGetLastError() == cudaErrorInvalidClusterSize);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  results = managed<unsigned>(8 * threads);
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  launch_in_squares({4, 2}, results, cudaStreamPerThread);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, cudaStreamPerThread);
  expect_passed_once(results);
}

// The others send to block 0: a word each, a share of a sum, and a row of their own shared memory.
__global__ void __cluster_dims__(4) collect(unsigned* results) {
  __shared__ uint64_t arrived;
  __shared__ unsigned words[4];
  __shared__ alignas(16) unsigned rows[4][4];
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank();
  ptx::mbarrier_init(&arrived, 1);
  words[0] = 0;
  for (unsigned& word : rows[rank]) word = 100 * rank;
  ptx::fence_proxy_async();
  cluster.sync();

  const auto first = [&](auto* pointer) { return cluster.map_shared_rank(pointer, 0); };
  if (rank != 0) {
    ptx::st_async(first(&words[rank]), 10 * rank, first(&arrived));
    ptx::red_async(ptx::op_add, first(&words[0]), rank, first(&arrived));
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_shared, first(rows[rank]), rows[rank], sizeof rows[0],
                       first(&arrived));
    results[8 + rank] =
        cluster.query_shared_rank(cluster.map_shared_rank(words, 3)) + 10 * __isShared(first(words));
  } else {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_shared, &arrived,
                                   3 * (8 + sizeof rows[0]));
    while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &arrived, 0)) continue;
    for (int index = 0; index < 4; ++index)
      results[index] = words[index], results[4 + index] = rows[index][3];
  }
  cluster.sync();
}

void test_asynchronous_stores() {
  unsigned* results = managed<unsigned>(12);
  collect<<<4, 1>>>(results);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
  constexpr unsigned expected[] = {6, 10, 20, 30, 0, 100, 200, 300, 0, 3, 3, 3};
  for (int index = 0; index < 12; ++index) EXPECT(results[index] == expected[index]);
}

}  // namespace

int main() {
  test_distributed_memory();
  test_asynchronous_stores();
  return verdict();
}
