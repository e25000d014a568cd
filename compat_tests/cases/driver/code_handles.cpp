// Questions about code that are asked of a null handle, or with no context.
#include "compat_tests/cases/driver/fixture.hpp"
#include "compat_tests/cases/driver/risky_calls.hpp"

using namespace fixture;

namespace {

const char* name;
size_t size;
int value;
unsigned count;
CUmodule module;
CUfunction found;
CUlibrary library;
CUkernel kernel;
CUfunctionLoadingState state;

}  // namespace

COMPAT_CASE("code_handle/null for a function, a kernel, a module or a library") {
  const std::initializer_list<RiskyCall> calls = {
      RISKY(cuFuncGetName(&name, nullptr)),
      RISKY(cuFuncGetModule(&module, nullptr)),
      RISKY(cuFuncGetParamInfo(nullptr, 0, &size, &size)),
      RISKY(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr)),
      RISKY(cuFuncIsLoaded(&state, nullptr)),
      RISKY(cuKernelGetName(&name, nullptr)),
      RISKY(cuKernelGetLibrary(&library, nullptr)),
      RISKY(cuKernelGetParamInfo(nullptr, 0, &size, &size)),
      RISKY(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr, 0)),
      RISKY(cuKernelGetFunction(&found, nullptr)),
      RISKY(cuModuleGetFunctionCount(&count, nullptr)),
      RISKY(cuLibraryGetKernelCount(&count, nullptr)),
      RISKY(cuLibraryGetModule(&module, nullptr)),
  };
  observe_each([] { start(); }, calls);
}

COMPAT_CASE("code_handle/a kernel's name and parameters, with no context") {
  PREPARE(cuInit(0));
  PREPARE(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  PREPARE(cuLibraryGetKernel(&kernel, library, "add"));
  const auto ask = [] {
    OBSERVE(cuKernelGetName(&name, kernel));
    OBSERVE(cuKernelGetParamInfo(kernel, 0, &size, &size));
    OBSERVE(cuKernelGetParamInfo(kernel, 99, &size, &size));
  };
  ask();
  start();
  ask();
  PREPARE(cuCtxSetCurrent(nullptr));
  ask();
}
