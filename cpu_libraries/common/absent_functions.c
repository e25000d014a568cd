// A weak definition of each of a library's names, which gives way to a real one. It is compiled once for each
// major version of CUDA.
int opencudart_absent_function(const char* name);

const int opencudart_cuda_major = OPENCUDART_CUDA_MAJOR;

#define ABSENT(name) \
  __attribute__((weak)) int name(void) { return opencudart_absent_function(#name); }
#include "absent.inc"
