// Links PTX with the archives that its arguments name, and runs the result.
#include <cuda.h>

#include <string>

#include "cpu_driver/tests/expect.cuh"

int main(int argc, char** argv) {
  std::string text = R"(.version 8.0 .target sm_75 .address_size 64
    .extern .func (.param .b32 result) triple(.param .b32 value);
    .visible .entry k(.param .u64 out) { .reg .b32 v; .reg .b64 p; .param .b32 value; .param .b32 result;
      st.param.b32 [value], 14; call (result), triple, (value); ld.param.b32 v, [result];
      ld.param.u64 p, [out]; st.u32 [p], v; })";
  int* result = managed<int>(1);
  CUlinkState linker = nullptr;
  void* image = nullptr;
  char log[100];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  cuLinkCreate(2, options, values, &linker);
  const auto add_text = [&](CUjitInputType type) {
    return cuLinkAddData(linker, type, text.data(), text.size() + 1, "", 0, nullptr, nullptr);
  };
  EXPECT(add_text(CU_JIT_INPUT_LIBRARY) == CUDA_ERROR_INVALID_IMAGE);
  EXPECT(add_text(CU_JIT_INPUT_PTX) == CUDA_SUCCESS);
  for (int index = 1; index < argc; ++index)
    EXPECT(cuLinkAddFile(linker, CU_JIT_INPUT_LIBRARY, argv[index], 0, nullptr, nullptr) == CUDA_SUCCESS);
  EXPECT(cuLinkComplete(linker, &image, nullptr) == CUDA_SUCCESS);

  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  void* argument = &result;
  cuModuleLoadData(&module, image);
  cuModuleGetFunction(&kernel, module, "k");
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && *result == 42);
  return verdict();
}
