// Questions about code that are asked of a null handle, or with no context.
#include "compat_tests/cases/driver/fixture.hpp"
#include "compat_tests/harness/children.hpp"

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
#define CALL(...) {#__VA_ARGS__, [] { return __VA_ARGS__; }}
  const std::pair<const char*, CUresult (*)()> calls[] = {
      CALL(cuFuncGetName(&name, nullptr)),
      CALL(cuFuncGetModule(&module, nullptr)),
      CALL(cuFuncGetParamInfo(nullptr, 0, &size, &size)),
      CALL(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr)),
      CALL(cuFuncIsLoaded(&state, nullptr)),
      CALL(cuKernelGetName(&name, nullptr)),
      CALL(cuKernelGetLibrary(&library, nullptr)),
      CALL(cuKernelGetParamInfo(nullptr, 0, &size, &size)),
      CALL(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr, 0)),
      CALL(cuKernelGetFunction(&found, nullptr)),
      CALL(cuModuleGetFunctionCount(&count, nullptr)),
      CALL(cuLibraryGetKernelCount(&count, nullptr)),
      CALL(cuLibraryGetModule(&module, nullptr)),
  };
#undef CALL
  compat::survive_each(
      std::size(calls), [&](size_t i) { return calls[i].first; },
      [&](size_t i) {
        start();
        return compat::text(calls[i].second());
      });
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
