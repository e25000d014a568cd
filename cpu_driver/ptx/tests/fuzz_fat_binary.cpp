// A libFuzzer target, which scripts/fuzz builds and runs.
#include "cpu_driver/ptx/tests/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  opencudart::cpu::testing::check_fat_binary({data, size});
  return 0;
}
