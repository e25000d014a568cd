// A library that asks for an entry point, and registers a fat binary with PTX of the version that it is told.
// It is linked against no runtime, and finds the one that is loaded.
#include <stdint.h>

int cudaGetDriverEntryPoint(const char* symbol, void** function, unsigned long long flags, void* status);
int cudaGetDriverEntryPoint_ptsz(const char* symbol, void** function, unsigned long long flags, void* status);
void** __cudaRegisterFatBinary(void* wrapper);   // NOLINT(bugprone-reserved-identifier)
void __cudaRegisterFatBinaryEnd(void** handle);  // NOLINT(bugprone-reserved-identifier)

intptr_t ask(int per_thread) {
  void* release = 0;
  (per_thread ? cudaGetDriverEntryPoint_ptsz : cudaGetDriverEntryPoint)("cuRelease", &release, 0, 0);
  return (intptr_t)release;
}

void register_ptx(uint32_t major, uint32_t minor) {
  static uint32_t container[4 + 16] = {0xba55ed50, 1 | 16 << 16, 64, 0, 1, 64};
  static struct {
    uint32_t magic, version;
    const void *container, *unlinked;
  } wrapper = {0x466243b1, 1, container, 0};
  container[4 + 6] = minor | major << 16;
  __cudaRegisterFatBinaryEnd(__cudaRegisterFatBinary(&wrapper));
}
