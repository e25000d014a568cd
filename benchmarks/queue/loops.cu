// Loops of small kernels, as C++ programs have them. compare.py says what they print and read.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

constexpr int count = 1 << 14;
constexpr int block = 256;
constexpr int grid = count / block;
constexpr int side = 128;

__device__ int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void fill(unsigned* values) { values[thread_index()] = thread_index() * 2654435761U >> 12; }

// One step of Floyd and Warshall's.
__global__ void relax(unsigned* distances, int via) {
  const int at = thread_index();
  const unsigned through = distances[at / side * side + via] + distances[via * side + at % side];
  if (through < distances[at]) distances[at] = through;
}

__global__ void exchange(unsigned* values, int stride, int run) {
  const int at = thread_index();
  const int other = at ^ stride;
  if (other < at) return;
  const unsigned mine = values[at];
  const unsigned theirs = values[other];
  if ((mine > theirs) != ((at & run) == 0)) return;
  values[at] = theirs;
  values[other] = mine;
}

__global__ void smooth(const unsigned* from, unsigned* to) {
  const int at = thread_index();
  to[at] = (from[(at + count - 1) % count] + 2 * from[at] + from[(at + 1) % count]) / 4;
}

__global__ void churn(unsigned* values, int turns) {
  unsigned value = values[thread_index()];
  for (int turn = 0; turn < turns; ++turn) value = value * value + 1;
  values[thread_index()] = value;
}

void must(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
  std::exit(1);
}

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

class Jobs {
 public:
  Jobs() { must(cudaMalloc(&values, 2 * count * sizeof *values)); }

  // The figure is what `job` returns.
  template <typename Job>
  void measure(const char* name, Job job) {
    fill<<<grid, block>>>(values);
    must(cudaDeviceSynchronize());
    const double figure = job();
    must(cudaGetLastError());
    std::vector<unsigned> result(count);
    must(cudaMemcpy(result.data(), values, count * sizeof *values, cudaMemcpyDeviceToHost));
    std::printf("%s: %g: %x\n", name, figure,
                std::accumulate(result.begin(), result.end(), 0U,
                                [](unsigned sum, unsigned it) { return sum * 31 + it; }));
  }

  template <typename Job>
  void time(const char* name, Job job) {
    measure(name, [&] {
      const Clock::time_point start = Clock::now();
      job();
      must(cudaDeviceSynchronize());
      return milliseconds_since(start);
    });
  }

  unsigned* values = nullptr;
};

void run_jobs(Jobs& jobs, int scale) {
  const auto scaled = [&](int amount) { return std::max(1, amount / 100 * scale); };
  unsigned* const values = jobs.values;

  jobs.time("loop/shortest paths, ms", [&] {
    for (int step = 0; step < scaled(12'800); ++step) relax<<<grid, block>>>(values, step % side);
  });
  jobs.time("loop/bitonic sort, ms", [&] {
    for (int sort = 0; sort < scaled(100); ++sort) {
      for (int run = 2; run <= count; run *= 2) {
        for (int stride = run / 2; stride > 0; stride /= 2) exchange<<<grid, block>>>(values, stride, run);
      }
    }
  });
  jobs.time("loop/stencil, ms", [&] {
    for (int step = 0; step < scaled(6'400); ++step) {
      smooth<<<grid, block>>>(values, values + count);
      smooth<<<grid, block>>>(values + count, values);
    }
  });
  jobs.measure("the caller's time in one launch, ns", [&] {
    const Clock::time_point start = Clock::now();
    for (int launch = 0; launch < scaled(800); ++launch) churn<<<grid, block>>>(values, 1);
    return milliseconds_since(start) * 1e6 / scaled(800);
  });
  for (const bool is_device : {false, true}) {
    jobs.time(is_device ? "launch and wait for the device by turns, ms"
                        : "launch and wait for the stream by turns, ms",
              [&] {
                for (int turn = 0; turn < scaled(2'000); ++turn) {
                  churn<<<grid, block>>>(values, 1);
                  must(is_device ? cudaDeviceSynchronize() : cudaStreamSynchronize(nullptr));
                }
              });
  }
  jobs.time("bound by the device, ms", [&] {
    for (int launch = 0; launch < scaled(400); ++launch) churn<<<grid, block>>>(values, scaled(40'000));
  });
  jobs.measure("processor time behind a long kernel, % of a core", [&] {
    churn<<<grid, block>>>(values, scaled(10'000) * scaled(10'000));
    const Clock::time_point start = Clock::now();
    const std::clock_t before = std::clock();
    must(cudaDeviceSynchronize());
    return static_cast<double>(std::clock() - before) * 1e5 / CLOCKS_PER_SEC / milliseconds_since(start);
  });
}

}  // namespace

// The argument scales the work, in hundredths.
int main(int argc, char** argv) {
  Jobs jobs;
  do {
    run_jobs(jobs, argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 100);
    std::puts("");
    std::fflush(stdout);
  } while (std::getchar() == '\n');
}
