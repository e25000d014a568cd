// When the sizes of the device heap and of the printf buffer can no longer be changed.
#include <functional>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

// Each kernel makes its call only if its argument is not 0.
constexpr const char* services_ptx = R"(
.version 8.0
.target sm_75
.address_size 64
.extern .func (.param .b64 block) malloc(.param .b64 size);
.extern .func free(.param .b64 block);
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.extern .func __assertfail(.param .b64 text, .param .b64 file, .param .b32 line, .param .b64 function, .param .b64 size);
.global .align 1 .b8 no_text[1];
.global .align 8 .u64 kept;
.func print_nothing() {
  .reg .b64 %text;
  .param .b64 format; .param .b64 values; .param .b32 count;
  cvta.global.u64 %text, no_text;
  st.param.b64 [format], %text;
  st.param.b64 [values], 0;
  call (count), vprintf, (format, values);
  ret;
}
.visible .entry plain(.param .u32 wanted) { ret; }
.visible .entry prints(.param .u32 wanted) {
  .reg .pred %skip; .reg .b32 %wanted;
  ld.param.u32 %wanted, [wanted];
  setp.eq.u32 %skip, %wanted, 0;
  @%skip ret;
  call print_nothing, ();
  ret;
}
.visible .entry allocates(.param .u32 wanted) {
  .reg .pred %skip; .reg .b32 %wanted; .reg .b64 %block;
  .param .b64 size; .param .b64 block;
  ld.param.u32 %wanted, [wanted];
  setp.eq.u32 %skip, %wanted, 0;
  @%skip ret;
  st.param.b64 [size], 16;
  call (block), malloc, (size);
  ld.param.b64 %block, [block];
  st.global.u64 [kept], %block;
  ret;
}
.visible .entry frees(.param .u32 wanted) {
  .reg .pred %skip; .reg .b32 %wanted; .reg .b64 %block;
  .param .b64 block;
  ld.param.u32 %wanted, [wanted];
  setp.eq.u32 %skip, %wanted, 0;
  @%skip ret;
  ld.global.u64 %block, [kept];
  st.param.b64 [block], %block;
  call free, (block);
  ret;
}
.visible .entry asserts(.param .u32 wanted) {
  .reg .pred %skip; .reg .b32 %wanted; .reg .b64 %text;
  .param .b64 text; .param .b64 file; .param .b32 line; .param .b64 function; .param .b64 size;
  ld.param.u32 %wanted, [wanted];
  setp.eq.u32 %skip, %wanted, 0;
  @%skip ret;
  cvta.global.u64 %text, no_text;
  st.param.b64 [text], %text;
  st.param.b64 [file], %text;
  st.param.b32 [line], 1;
  st.param.b64 [function], %text;
  st.param.b64 [size], 1;
  call __assertfail, (text, file, line, function, size);
  ret;
}
)";

class Services {
 public:
  Services() {
    start();
    PREPARE(cuModuleLoadData(&module_, services_ptx));
  }

  CUresult run(const char* kernel, unsigned wanted, CUstream stream = nullptr) const {
    void* arguments[] = {&wanted};
    return cuLaunchKernel(function(kernel, module_), 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
  }

  [[nodiscard]] CUmodule module() const { return module_; }

 private:
  CUmodule module_ = nullptr;
};

// Tries to give each limit a size that it has not had, or else the size that it has.
std::string try_changes(size_t step = mib) {
  std::string text;
  for (const CUlimit limit : {CU_LIMIT_MALLOC_HEAP_SIZE, CU_LIMIT_PRINTF_FIFO_SIZE}) {
    size_t before = 0;
    size_t after = 0;
    PREPARE(cuCtxGetLimit(&before, limit));
    const CUresult result = cuCtxSetLimit(limit, before + step);
    PREPARE(cuCtxGetLimit(&after, limit));
    text = compat::words(text, limit == CU_LIMIT_MALLOC_HEAP_SIZE ? "heap" : "printf", result,
                         after == before ? "kept" : "changed");
  }
  return text;
}

}  // namespace

#define OBSERVE_THEN_CHANGE(...) (PREPARE(__VA_ARGS__), compat::observe("after " #__VA_ARGS__, try_changes()))

COMPAT_CASE("context/a kernel that can print fixes the printf limit, until a reset") {
  const Services services;
  OBSERVE(try_changes());
  OBSERVE_THEN_CHANGE(cuFuncLoad(function("prints", services.module())));
  OBSERVE_THEN_CHANGE(services.run("plain", 1));
  OBSERVE_THEN_CHANGE(services.run("prints", 0));
  OBSERVE_THEN_CHANGE(services.run("prints", 1));
  OBSERVE(try_changes(0));
  OBSERVE(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));
  OBSERVE_THEN_CHANGE(cuCtxSynchronize());
  OBSERVE_THEN_CHANGE(cuModuleUnload(services.module()));
  PREPARE(cuDevicePrimaryCtxReset(0));
  start();
  OBSERVE(try_changes());
}

COMPAT_CASE("context/a kernel that can allocate fixes the heap limit") {
  const Services services;
  OBSERVE_THEN_CHANGE(cuFuncLoad(function("allocates", services.module())));
  OBSERVE_THEN_CHANGE(services.run("allocates", 0));
  OBSERVE_THEN_CHANGE(services.run("allocates", 1));
  OBSERVE(try_changes(0));
  OBSERVE_THEN_CHANGE(services.run("frees", 1));
  OBSERVE_THEN_CHANGE(cuCtxSynchronize());
  OBSERVE_THEN_CHANGE(cuModuleUnload(services.module()));
}

COMPAT_CASE("context/the limits after kernels that can assert or free") {
  const Services services;
  OBSERVE_THEN_CHANGE(services.run("asserts", 0));
  OBSERVE_THEN_CHANGE(services.run("frees", 0));
}

COMPAT_CASE("context/the limits when such kernels are in a graph") {
  const Services services;
  CUstream stream = new_stream();
  CUgraph graph = nullptr;
  CUgraphExec exec = nullptr;
  PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  PREPARE(services.run("prints", 0, stream));
  PREPARE(services.run("allocates", 0, stream));
  OBSERVE_THEN_CHANGE(cuStreamEndCapture(stream, &graph));
  OBSERVE_THEN_CHANGE(cuGraphInstantiate(&exec, graph, 0));
  OBSERVE_THEN_CHANGE(cuGraphUpload(exec, stream));
  OBSERVE_THEN_CHANGE(cuGraphLaunch(exec, stream));
}
