// A libFuzzer target, which scripts/fuzz builds and runs.
#include "base/tests/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  opencudart::settings::testing::check_setting({data, size});
  return 0;
}
