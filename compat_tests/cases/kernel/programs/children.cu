// Kernels that launch kernels, and use the rest of the device runtime. Each leaves numbers for the case to
// record.
#include "results.cuh"

// NOLINTBEGIN(modernize-use-nullptr): it sees the launches' default arguments.
namespace {

__global__ void append(Word* digits, unsigned digit) { *digits = *digits * 10 + digit; }
__global__ void add_one(Word* count) { atomicAdd(count, 1); }
__global__ void __launch_bounds__(64) narrow(Word* count) { atomicAdd(count, 1); }
__global__ void __cluster_dims__(2) paired(Word* count) { atomicAdd(count, __clusterSizeInBlocks()); }
__global__ void release(void* block) { cudaFree(block); }

__global__ void append_and_leave_a_tail(Word* digits) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(digits, 4);
  append<<<1, 1>>>(digits, 3);
}

__global__ void count_down(Word* count, unsigned left) {
  ++*count;
  if (left > 1) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(count, left - 1);
}

__global__ void nest(Word* deepest, unsigned depth) {
  *deepest = depth;
  if (depth < 100) nest<<<1, 1>>>(deepest, depth + 1);
}

__global__ void spread(Word* count) {
  add_one<<<dim3{1, 2, 3}, dim3{1, 1, 5}, 0, cudaStreamFireAndForget>>>(count);
}

__device__ Word first_letters(const char* text) {
  Word letters = 0;
  memcpy(&letters, text, sizeof letters);
  return letters;
}

}  // namespace

KERNEL order(Word* results) {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  *results = 1;
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(results, 6);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  append<<<1, 1, 0, stream>>>(results, 2);
  append_and_leave_a_tail<<<1, 1, 0, stream>>>(results);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(nullptr, event, 0);
  append<<<1, 1>>>(results, 5);
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
}

KERNEL generations(Word* results) {
  count_down<<<1, 1>>>(&results[0], 1000);
  nest<<<1, 1>>>(&results[1], 1);
  spread<<<3, 40>>>(&results[2]);
}

// The first result counts the threads that ran.
KERNEL bad_launches(Word* results) {
  Word* next = results + 1;
  const auto note = [&] { *next++ = cudaGetLastError(); };
  add_one<<<1, 2000>>>(results), note();
  add_one<<<0, 1>>>(results), note();
  add_one<<<1, 0>>>(results), note();
  add_one<<<dim3{1, 70000}, 1>>>(results), note();
  add_one<<<1, dim3{1, 1, 65}>>>(results), note();
  add_one<<<1, 1, 49 << 10>>>(results), note();
  add_one<<<1, 1, 1 << 20>>>(results), note();
  narrow<<<1, 65>>>(results), note();
  paired<<<3, 1>>>(results), note();
  paired<<<4, 1>>>(results), note();
}

KERNEL last_errors(Word* results) {
  add_one<<<1, 2000>>>(results);
  add_one<<<1, 1>>>(results);
  results[1] = cudaPeekAtLastError();
  results[2] = cudaGetLastError();
  results[3] = cudaGetLastError();
  results[4] = first_letters(cudaGetErrorName(cudaErrorInvalidValue));
  results[5] = first_letters(cudaGetErrorString(cudaErrorMemoryAllocation));
}

KERNEL bad_handles(Word* results) {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  *results++ = cudaStreamCreateWithFlags(&stream, cudaStreamDefault);
  *results++ = cudaEventCreateWithFlags(&event, cudaEventDefault);
  *results++ = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  *results++ = cudaEventRecord(event, cudaStreamTailLaunch);
  *results++ = cudaEventRecord(event, cudaStreamFireAndForget);
  *results++ = cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0);
  *results++ = cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0);
  *results++ = cudaFree(nullptr);
}

#ifdef __CUDA_ARCH__  // Clang declares some of these only for the host.
#define ON_DEVICE(...) __VA_ARGS__
#else
#define ON_DEVICE(...)
#endif

KERNEL questions([[maybe_unused]] Word* results) {
  ON_DEVICE(int value = -1; size_t size = 1; cudaFuncCache cache = cudaFuncCachePreferEqual;
            cudaFuncAttributes it{};
            const auto note = [&](cudaError_t result,
                                  const auto& answer) { *results++ = result, *results++ = answer; };
            note(cudaGetDevice(&value), value);
            note(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0), value);
            note(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99), value);
            note(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(9999), 0), value);
            note(cudaRuntimeGetVersion(&value), value); note(cudaDeviceGetCacheConfig(&cache), cache);
            for (const cudaLimit limit : {cudaLimitStackSize, cudaLimitMallocHeapSize,
                                          cudaLimitDevRuntimePendingLaunchCount})
                note(cudaDeviceGetLimit(&size, limit), size);
            note(cudaFuncGetAttributes(&it, reinterpret_cast<const void*>(narrow)), it.maxThreadsPerBlock);
            note(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, reinterpret_cast<const void*>(add_one),
                                                               256, 0),
                 value);
            note(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, reinterpret_cast<const void*>(add_one),
                                                               32, 40000),
                 value);)
}

// Each has eight bytes of its own.
KERNEL transfers([[maybe_unused]] Word* results) {
  ON_DEVICE(
      Word* spare = nullptr; Word* next = results + 8; results[7] = 0x0807060504030201;
      *next++ = cudaMalloc(reinterpret_cast<void**>(&spare), 8); *spare = results[7];
      *next++ = cudaMemcpyAsync(&results[0], spare, 3, cudaMemcpyDeviceToDevice);
      results[1] = results[3] = ~Word{0}; *next++ = cudaMemsetAsync(&results[1], 0, 1);
      *next++ = cudaMemset2DAsync(reinterpret_cast<char*>(&results[1]) + 2, 3, 0, 2, 2);
      *next++ = cudaMemcpy2DAsync(&results[2], 3, &results[7], 2, 2, 2, cudaMemcpyDeviceToDevice);
      *next++ = cudaMemset3DAsync({&results[3], 2, 2, 2}, 0, {1, 1, 2}); cudaMemcpy3DParms copy{};
      copy.srcPtr = {&results[7], 2, 2, 2}; copy.dstPtr = {&results[4], 2, 2, 2}; copy.srcPos = {1, 1, 0};
      copy.extent = {1, 1, 2}; copy.kind = cudaMemcpyDeviceToDevice; *next++ = cudaMemcpy3DAsync(&copy);
      *next++ = cudaMemcpyAsync(&results[5], &results[7], 2, cudaMemcpyHostToDevice);
      *next++ = cudaMemcpyAsync(&results[6], &results[7], 2, cudaMemcpyDefault); release<<<1, 1>>>(spare);)
}

// With a buffer that is filled before the kernel is named, as the guide's PTX does it.
KERNEL bare_launch([[maybe_unused]] Word* results) {
  ON_DEVICE(void* buffer = cudaGetParameterBuffer(alignof(Word*), sizeof results);
            *static_cast<Word**>(buffer) = results;
            results[1] = cudaLaunchDevice(reinterpret_cast<void*>(add_one), buffer, 2, 3, 0, nullptr);)
}
// NOLINTEND(modernize-use-nullptr)

// As numba synchronises a grid.
KERNEL rotate(Word* results) {
  if (threadIdx.x == 0) results[blockIdx.x] = 1 + blockIdx.x;
  for (unsigned round = 0; round < 4; ++round) {
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
    const Word next = results[(blockIdx.x + 1) % gridDim.x];
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
    if (threadIdx.x == 0) results[blockIdx.x] = next;
  }
}
