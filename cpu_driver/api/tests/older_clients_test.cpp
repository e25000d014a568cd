// What programs from before Volta, and before cuLaunchKernel, still use.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

TEST_CASE("a function keeps its block and arguments, and lanes shuffle and vote without .sync") {
  const std::string output = output_of({{"OPENCUDART_CPU_CAPABILITY", "5.2"}}, [] {
    // Lanes 0 to 2 each add the step, their neighbour's number, and the mask of the three.
    const char* text = R"(.version 6.0 .target sm_50 .address_size 64
      .entry k(.param .u64 word, .param .u32 step) {
        .reg .b64 p; .reg .b32 lane, v, w; .reg .pred q;
        mov.u32 lane, %laneid; shfl.down.b32 v, lane, 1, 31; setp.lt.u32 q, lane, 3; @!q ret;
        vote.ballot.b32 w, q; add.u32 v, v, w; ld.param.u32 w, [step]; add.u32 v, v, w;
        ld.param.u64 p, [word]; red.add.u32 [p], v; })";
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    start();
    CUdeviceptr word = zeroed_word();
    MUST(cuModuleLoadData(&module, text));
    MUST(cuModuleGetFunction(&function, module, "k"));
    MUST(cuFuncSetBlockShape(function, 8, 1, 1));
    MUST(cuParamSeti(function, 8, 100));
    MUST(cuParamSetv(function, 0, &word, sizeof word));
    MUST(cuParamSetSize(function, 12));
    MUST(cuLaunchGrid(function, 3, 3));
    MUST(cuLaunch(function));
    show(cuParamSeti(function, 1 << 30, 0));
    show_word(word);
  });
  CHECK(output == "CUDA_ERROR_INVALID_VALUE 3270");
}

TEST_CASE("a graphics function can be found, refuses, and names itself in the log") {
  const std::string output = output_of({{"CUDA_LOG_FILE", "stdout"}}, [] {
    void* function = nullptr;
    start();
    MUST(cuGetProcAddress("cuGraphicsGLRegisterBuffer", &function, 12000, 0, nullptr));
    show(reinterpret_cast<CUresult (*)(CUgraphicsResource*, unsigned, unsigned)>(function)(nullptr, 1, 0));
  });
  CHECK(mentions(output, "cuGraphicsGLRegisterBuffer: the CPU driver does not have this function"));
  CHECK(mentions(output, "CUDA_ERROR_NOT_SUPPORTED"));
}
