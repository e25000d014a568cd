// Dynamic parallelism: the kernels are in programs/children.cu.
#include <fmt/format.h>

#include "compat_tests/cases/kernel/support/device_program.hpp"
#include "compat_tests/cases/kernel/support/numbers.hpp"

extern "C" const unsigned char children_image[];

using namespace corpus;

namespace {

void observe(const Module& module, const std::string& kernel, std::size_t count, const Launch& launch = {}) {
  const DeviceArray<Bits> results(count);
  const CUresult result = module.run(kernel, launch, results.address());
  compat::record(kernel, result == CUDA_SUCCESS ? fmt::format("{}", fmt::join(results.read(), " "))
                                                : compat::text(result));
}

}  // namespace

COMPAT_CASE("children/launches follow their streams and events, and tail launches come last") {
  const Module module{Relocatable{children_image}};
  observe(module, "order", 1);
  observe(module, "generations", 3);
  observe(module, "rotate", 3, {{3}, {40}, 0, true});
  observe(module, "bare_launch", 2);
}

COMPAT_CASE("children/a bad call leaves its error with the thread") {
  const Module module{Relocatable{children_image}};
  observe(module, "last_errors", 6);
  observe(module, "bad_handles", 8);
  observe(module, "bad_launches", 11);
}

COMPAT_CASE("children/a kernel asks about the device, and copies and sets memory") {
  const Module module{Relocatable{children_image}};
  observe(module, "questions", 24);
  observe(module, "transfers", 17);
}
