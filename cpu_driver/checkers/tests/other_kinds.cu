// Mistakes of every other kind. A scene's name starts with its kind.
#undef NDEBUG
#include <cassert>
#include <cstring>

#include "cpu_driver/checkers/tests/scenes.cuh"

struct Padded {
  char letter;
  double number;
  short small;
};

__device__ int totals[4];

__global__ void fill(int* values, int value) { values[threadIdx.x] = value; }
__global__ void add_one(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x] + 1; }  // add_one
__global__ void tally(int* total) { atomicAdd(total, 1); }                                      // tally
__global__ void gather(int* to, const int* indices) { to[threadIdx.x] = totals[indices[threadIdx.x] & 3]; }

__global__ void wait_for_host(volatile int* cells) {
  while (cells[0] == 0) continue;
  cells[1] = 7;
  __threadfence_system();
  cells[2] = 1;
}

__global__ void sum_part(int* out, unsigned count) {
  __shared__ int tile[64];
  if (threadIdx.x < count) tile[threadIdx.x] = 1;
  __syncthreads();
  for (unsigned step = 32; step != 0; step /= 2) {
    if (threadIdx.x < step) tile[threadIdx.x] += tile[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) *out = tile[0];
}

__global__ void branch_on_local(int* out, int written, int read) {
  int own[16];
  for (int index = 0; index < written; ++index) own[index] = out[index];
  if (own[read] > 0) std::printf("positive\n");
}

__global__ void make_padded(Padded* out, bool sets_all) {
  out[threadIdx.x].letter = 'a';
  out[threadIdx.x].small = 2;
  if (sets_all) out[threadIdx.x].number = 1;
}

__global__ void move_padded(Padded* to, const Padded* from) {
  __shared__ Padded tile[32];
  tile[threadIdx.x] = from[threadIdx.x];
  __syncthreads();
  to[threadIdx.x] = tile[31 - threadIdx.x];
}

__global__ void use_padded(double* out, const Padded* from) {
  const Padded own = from[threadIdx.x];
  out[threadIdx.x] = own.letter + own.number + own.small;
}

__global__ void two_tiles(int* out, unsigned shift) {
  __shared__ int first[32];
  __shared__ int second[1024];
  first[threadIdx.x + shift] = 1;
  second[threadIdx.x] = 2;
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x + shift] + second[31 - threadIdx.x];
}

__global__ void two_arrays(int* out, int count) {
  int first[8];
  int second[8];
  for (int index = 0; index < count; ++index) first[index] = index;
  for (int index = 0; index < 8; ++index) second[index] = out[index];
  *out = first[out[1]] + second[out[2]];
}

__global__ void vote_with(int* out, unsigned mask) { out[threadIdx.x] = __any_sync(mask, threadIdx.x == 3); }

__global__ void vote_in_branch(int* out, unsigned mask) {
  int seen = out[threadIdx.x];
  if (threadIdx.x < 16) seen = __any_sync(mask, seen);
  out[threadIdx.x] = seen;
}

__global__ void sum_lanes(int* out, bool is_wrong) {
  if (threadIdx.x >= 20) return;
  int sum = 1;
  for (unsigned step = 16; step != 0; step /= 2) {
    const int other = __shfl_down_sync(0xfffff, sum, step);
    if (is_wrong || threadIdx.x + step < 20) sum += other;
  }
  if (threadIdx.x == 0) *out = sum;
}

__global__ void barrier_in_branch(int* out, unsigned count) {
  if (threadIdx.x >= 48) return;
  int value = out[threadIdx.x];
  if (threadIdx.x < count) {
    __syncthreads();
    ++value;
  }
  out[threadIdx.x] = value;
}

__global__ void insist(bool holds) { assert(holds); }
__global__ void take_logarithm(float* out, float value) { *out = logf(value); }

namespace {

template <typename T = int>
T* pinned(size_t count) {
  T* values = nullptr;
  cudaMallocHost(&values, count * sizeof(T));
  std::memset(values, 0, count * sizeof(T));
  return values;
}

void order(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
}

void between_kernels(bool is_wrong) {
  int* values = zeros();
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  fill<<<1, 32, 0, first>>>(values, 1);
  if (!is_wrong) order(first, second);
  add_one<<<1, 32, 0, second>>>(values + 32, values);  // second launch
  cudaDeviceSynchronize();
}

void with_a_copy(bool is_wrong) {
  int* values = zeros();
  cudaStream_t first = new_stream();
  fill<<<1, 32, 0, first>>>(values, 1);
  if (!is_wrong) cudaStreamSynchronize(first);
  int on_host[1024];
  cudaMemcpy(on_host, values, sizeof on_host, cudaMemcpyDeviceToHost);
}

void in_a_graph(bool is_wrong) {
  int* values = zeros();
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  if (is_wrong) order(first, second);
  cudaMemsetAsync(values, 1, 128, first);
  if (!is_wrong) order(first, second);
  add_one<<<1, 32, 0, second>>>(values + 32, values);
  order(second, first);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int turn = 0; turn < 3; ++turn) cudaGraphLaunch(executable, first);
}

void with_a_pool(bool is_wrong) {
  pinned(1);  // While there is pinned memory, a launch has run by the end of its call.
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  int* values = nullptr;
  cudaMallocAsync(&values, 128, first);
  fill<<<1, 32, 0, first>>>(values, 1);
  if (!is_wrong) order(first, second);
  cudaFreeAsync(values, second);
}

void with_managed_memory(bool is_wrong) {
  int* total = nullptr;
  cudaMallocManaged(&total, sizeof *total);
  *total = 0;
  tally<<<1, 32>>>(total);
  if (!is_wrong) cudaDeviceSynchronize();
  std::printf("%d\n", *total);  // host reads
}

// The halves meet inside a page, and the one that is free is filled by a system call.
void with_two_buffers(bool is_wrong) {
  constexpr size_t half = 10'000;
  char* buffers = pinned<char>(2 * half);
  char* on_device = fresh<char>(half);
  cudaMemcpyAsync(on_device, buffers, half, cudaMemcpyHostToDevice, new_stream());
  std::FILE* source = std::fopen("/dev/zero", "r");
  std::setvbuf(source, nullptr, _IONBF, 0);
  if (std::fread(buffers + half, 1, half, source) != half) std::abort();
  buffers[is_wrong ? 100 : half] = 1;
}

void with_flags(bool is_wrong) {
  volatile int* cells = pinned(4);
  int* other = pinned(32);
  wait_for_host<<<1, 1, 0, new_stream()>>>(const_cast<int*>(cells));
  cells[0] = 1;
  while (cells[2] == 0) continue;
  std::printf("%d\n", cells[1]);
  cudaDeviceSynchronize();
  fill<<<1, 32>>>(other, 1);
  if (!is_wrong) cudaStreamSynchronize(nullptr);
  std::printf("%d\n", other[0]);
}

void through_copies(bool is_wrong) {
  int* first = fresh();
  int* second = fresh();
  cudaMemset(first, 0, is_wrong ? 64 : 128);
  cudaMemcpy(second, first, 4096, cudaMemcpyDeviceToDevice);
  add_one<<<1, 32>>>(first, second);
}

void with_padding(bool is_wrong) {
  auto* values = fresh<Padded>();
  make_padded<<<1, 32>>>(values, !is_wrong);
  move_padded<<<1, 32>>>(values + 32, values);
  use_padded<<<1, 32>>>(fresh<double>(), values + 32);
}

void after_free(bool is_wrong) {
  int* values = zeros();
  if (is_wrong) cudaFree(values);  // free
  fill<<<1, 32>>>(values, 1);
}

void on_the_host(bool is_wrong) {
  const int* values = zeros();
  int value = 0;
  if (is_wrong) {
    value = *values;  // dereference
  } else {
    cudaMemcpy(&value, values, sizeof value, cudaMemcpyDeviceToHost);
  }
  std::printf("%d\n", value);
}

// A program may ask for too much, and do with less.
void with_errors(bool is_wrong) {
  void* huge = nullptr;
  if (cudaMalloc(&huge, size_t{1} << 60) == cudaSuccess) std::abort();
  fill<<<1, is_wrong ? 2048 : 1024>>>(zeros(), 1);  // too many threads
}

}  // namespace

int main(int count, char** words) {
  return run_scene(
      {{"stream-race: kernels", between_kernels},
       {"stream-race: copy", with_a_copy},
       {"stream-race: graph", in_a_graph},
       {"stream-race: free", with_a_pool},
       {"host-race: managed", with_managed_memory},
       {"host-race: buffers", with_two_buffers},
       {"host-race: flags", with_flags},
       {"uninitialised: copies", through_copies},
       {"uninitialised: padding", with_padding},
       {"uninitialised: counter", [](bool is_wrong) { tally<<<1, 32>>>(is_wrong ? fresh() : zeros()); }},
       {"uninitialised: address",
        [](bool is_wrong) { gather<<<1, 32>>>(fresh(), is_wrong ? fresh() : zeros()); }},
       {"uninitialised: shared", [](bool is_wrong) { sum_part<<<2, 64>>>(fresh(), is_wrong ? 50 : 64); }},
       {"uninitialised: local",
        [](bool is_wrong) { branch_on_local<<<1, 1>>>(zeros(), 8, is_wrong ? 9 : 7); }},
       {"overrun: global", [](bool is_wrong) { fill<<<1, 33>>>(fresh(is_wrong ? 32 : 33), 1); }},
       {"overrun: shared", [](bool is_wrong) { two_tiles<<<1, 32>>>(fresh(), is_wrong ? 1 : 0); }},
       {"overrun: far in shared", [](bool is_wrong) { two_tiles<<<1, 32>>>(fresh(), is_wrong ? 800 : 0); }},
       {"overrun: local", [](bool is_wrong) { two_arrays<<<1, 1>>>(zeros(), is_wrong ? 9 : 8); }},
       {"use-after-free: kernel", after_free},
       {"sync: mask", [](bool is_wrong) { vote_with<<<1, 32>>>(fresh(), is_wrong ? 0xffff : ~0U); }},
       {"sync: absent lanes",
        [](bool is_wrong) { vote_in_branch<<<1, 32>>>(zeros(), is_wrong ? ~0U : 0xffff); }},
       {"sync: shuffle", [](bool is_wrong) { sum_lanes<<<1, 32>>>(fresh(), is_wrong); }},
       {"sync: barrier", [](bool is_wrong) { barrier_in_branch<<<1, 64>>>(zeros(), is_wrong ? 32 : 48); }},
       {"api: pointer", on_the_host},
       {"api: launch", with_errors},
       {"fault: assertion", [](bool is_wrong) { insist<<<1, 1>>>(!is_wrong); }},
       {"nan: logarithm", [](bool is_wrong) { take_logarithm<<<1, 1>>>(fresh<float>(), is_wrong ? 0 : 2); }},
       {"leak: memory",
        [](bool is_wrong) { is_wrong ? static_cast<void>(fresh()) : static_cast<void>(cudaFree(fresh())); }}},
      count, words);
}
