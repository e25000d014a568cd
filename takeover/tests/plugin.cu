// A library with a kernel and a runtime of its own. Its functions end in tail calls, so that only takeover's
// own record can tell which file a call came from.
#include <cuda.h>

namespace {

__device__ int total;

__global__ void add(int amount) { total += amount; }

}  // namespace

extern "C" {

int accumulate(int amount) {
  add<<<1, 1>>>(amount);
  int sum = -1;
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  return sum;
}

int set_device(int device) { return cudaSetDevice(device); }

int last_error() { return cudaGetLastError(); }

int device() {
  int ordinal = -1;
  cudaGetDevice(&ordinal);
  return ordinal;
}

int version() {
  int number = 0;
  cudaRuntimeGetVersion(&number);
  return number;
}

int header_version() { return CUDA_VERSION; }

// It has no result, and so passes no gate.
int describe_channel() { return cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindSigned).x; }
}
