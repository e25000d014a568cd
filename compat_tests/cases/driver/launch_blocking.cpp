// CUDA_LAUNCH_BLOCKING: which calls it makes wait, and for what.
#include <cstdlib>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

// Writes 1 to *done after a tenth of a second.
constexpr const char* slow_ptx = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .entry slowly_mark(.param .u64 done) {
  .reg .pred %early; .reg .b64 %done, %now, %end;
  ld.param.u64 %done, [done];
  mov.u64 %end, %globaltimer;
  add.u64 %end, %end, 100000000;
again:
  nanosleep.u32 1000000;
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %early, %now, %end;
  @%early bra again;
  st.volatile.u32 [%done], 1;
  ret;
}
)";

class SlowKernel {
 public:
  explicit SlowKernel(const char* setting) {
    setenv("CUDA_LAUNCH_BLOCKING", setting, 1);
    start();
    CUmodule module = nullptr;
    PREPARE(cuModuleLoadData(&module, slow_ptx));
    kernel = function("slowly_mark", module);
    done = pinned(4);
  }

  CUresult launch(CUstream stream) {
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
  }

  template <typename Launch>
  std::string after(Launch launch) {
    *done = 0;
    const CUresult result = launch();
    const bool finished = std::atomic_ref{*done}.load() == 1;
    PREPARE(cuCtxSynchronize());
    return compat::words(result, finished ? "finished" : "running");
  }

  CUfunction kernel = nullptr;
  uint32_t* done = nullptr;
  void* arguments[1] = {&done};
};

void observe_setting(const char* setting) {
  SlowKernel slow{setting};
  OBSERVE(slow.after([&] { return slow.launch(nullptr); }));
}

}  // namespace

#define OBSERVE_LAUNCH(...) compat::observe(#__VA_ARGS__, slow.after([&] { return __VA_ARGS__; }))

COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING makes each kind of launch wait") {
  SlowKernel slow{"1"};
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, stream};
  CUgraph graph = nullptr;
  OBSERVE_LAUNCH(slow.launch(nullptr));
  OBSERVE_LAUNCH(slow.launch(stream));
  OBSERVE_LAUNCH(cuLaunchKernelEx(&config, slow.kernel, slow.arguments, nullptr));
  OBSERVE_LAUNCH(cuLaunchCooperativeKernel(slow.kernel, 1, 1, 1, 1, 1, 1, 0, stream, slow.arguments));
  PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OBSERVE(slow.launch(stream));
  OBSERVE(slow.launch(new_stream(CU_STREAM_NON_BLOCKING)));
  OBSERVE(cuStreamEndCapture(stream, &graph));
  CUgraphExec exec = instantiate(graph);
  OBSERVE_LAUNCH(cuGraphLaunch(exec, stream));
  OBSERVE_LAUNCH(cuGraphLaunch(exec, stream));
}

COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING and other work") {
  const SlowKernel slow{"1"};
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  CUstream other = new_stream(CU_STREAM_NON_BLOCKING);
  CUfunction add = function("add");
  const CUdeviceptr word = zeroed(8);
  uint32_t* host = pinned(4);
  CUevent event = new_event();
  CUdeviceptr block = 0;
  CUdeviceptr managed = 0;
  PREPARE(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
  OBSERVE_WAIT(stream, CUDA_SUCCESS);
  OBSERVE_WAIT(stream, launch(add, word, 1, stream));
  OBSERVE_WAIT(other, launch(add, word, 1, stream));
  OBSERVE_WAIT(stream, cuMemcpyHtoDAsync(word, host, 4, stream));
  OBSERVE_WAIT(stream, cuMemcpyDtoHAsync(host, word, 4, stream));
  OBSERVE_WAIT(stream, cuMemcpyDtoDAsync(word, word + 4, 4, stream));
  OBSERVE_WAIT(stream, cuMemsetD32Async(word, 0, 1, stream));
  OBSERVE_WAIT(nullptr, cuMemsetD32(word, 0, 1));
  OBSERVE_WAIT(nullptr, cuMemcpyDtoD(word, word + 4, 4));
  OBSERVE_WAIT(stream, cuEventRecord(event, stream));
  OBSERVE_WAIT(stream, cuStreamWriteValue32(stream, word, 1, 0));
  OBSERVE_WAIT(stream, cuLaunchHostFunc(stream, do_nothing, nullptr));
  OBSERVE_WAIT(stream, cuStreamAddCallback(stream, [](CUstream, CUresult, void*) {}, nullptr, 0));
  OBSERVE_WAIT(stream, cuMemAllocAsync(&block, 4, stream));
  OBSERVE_WAIT(stream, cuMemFreeAsync(block, stream));
  OBSERVE_WAIT(stream, cuMemPrefetchAsync(managed, 4, {CU_MEM_LOCATION_TYPE_DEVICE, 0}, 0, stream));
}

COMPAT_CASE("stream/with CUDA_LAUNCH_BLOCKING, a launch reports its own fault") {
  const SlowKernel slow{"1"};
  OBSERVE(launch(function("add"), 0, 1));
  OBSERVE(cuCtxSynchronize());
}

COMPAT_CASE("stream/with CUDA_LAUNCH_BLOCKING, the fault of a graph") {
  const SlowKernel slow{"1"};
  CUstream stream = new_stream();
  CUgraph graph = nullptr;
  PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  PREPARE(launch(function("add"), 0, 1, stream));
  PREPARE(cuStreamEndCapture(stream, &graph));
  OBSERVE(cuGraphLaunch(instantiate(graph), stream));
  OBSERVE(cuCtxSynchronize());
}

COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING=0") { observe_setting("0"); }
COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING=2") { observe_setting("2"); }
COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING=01") { observe_setting("01"); }
COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING=10") { observe_setting("10"); }
COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING=1x") { observe_setting("1x"); }
COMPAT_CASE("stream/CUDA_LAUNCH_BLOCKING=true") { observe_setting("true"); }
