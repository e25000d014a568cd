// The per-thread twins and the older forms of functions, as cuGetProcAddress hands them out.
#include <cudaTypedefs.h>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

void* entry_point(const char* name, int version, cuuint64_t flags) {
  void* found = nullptr;
  PREPARE(cuGetProcAddress(name, &found, version, flags, nullptr));
  return found;
}

}  // namespace

#define FORM(name, version) reinterpret_cast<PFN_##name##_v##version>(entry_point(#name, version, 0))
#define TWIN(name)                     \
  reinterpret_cast<decltype(&(name))>( \
      entry_point(#name, 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM))

COMPAT_CASE("version/in a per-thread twin, stream 0 is the thread's own") {
  CUcontext context = start();
  const CUdeviceptr word = zeroed();
  CUstream blocking = new_stream();
  unsigned long long own = 0;
  unsigned long long seen = 0;
  uint32_t value = 0;
  PREPARE(cuStreamGetId(CU_STREAM_PER_THREAD, &own));
  OBSERVE(TWIN(cuStreamGetId)(nullptr, &seen));
  OBSERVE(seen == own);
  OBSERVE(TWIN(cuStreamGetId)(CU_STREAM_LEGACY, &seen));
  OBSERVE(seen == own);
  on_another_thread([&] {
    PREPARE(cuCtxSetCurrent(context));
    OBSERVE(TWIN(cuStreamGetId)(nullptr, &seen));
    OBSERVE(seen == own);
    OBSERVE(TWIN(cuMemsetD32Async)(word, 4, 1, nullptr));
  });
  OBSERVE(word_at(word));
  OBSERVE_WAIT(CU_STREAM_PER_THREAD, TWIN(cuMemcpyDtoH)(&value, word, 4));
  {
    const Gate gate{blocking};
    OBSERVE(TWIN(cuMemcpyDtoH)(&value, word, 4));
    OBSERVE(gate.passed());
  }
  CUgraph graph = nullptr;
  OBSERVE(TWIN(cuStreamBeginCapture)(nullptr, CU_STREAM_CAPTURE_MODE_RELAXED));
  OBSERVE(TWIN(cuMemsetD32Async)(word, 6, 1, nullptr));
  OBSERVE(TWIN(cuStreamEndCapture)(nullptr, &graph));
  OBSERVE(TWIN(cuGraphLaunch)(instantiate(graph), nullptr));
  OBSERVE(word_at(word));
}

COMPAT_CASE("version/older forms keep their own signatures") {
  PREPARE(cuInit(0));
  CUcontext context = nullptr;
  OBSERVE(FORM(cuCtxCreate, 3020)(&context, 0, 0));
  OBSERVE(current() == context);

  CUdeviceptr word = 0;
  int place = 9;
  PREPARE(cuMemAllocManaged(&word, 4, CU_MEM_ATTACH_GLOBAL));
  PREPARE(cuMemsetD32(word, 0, 1));
  OBSERVE(FORM(cuMemAdvise, 8000)(word, 4, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU));
  OBSERVE(FORM(cuMemPrefetchAsync, 8000)(word, 4, 0, nullptr));
  for (const auto which :
       {CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION}) {
    PREPARE(cuMemRangeGetAttribute(&place, sizeof place, which, word, 4));
    OBSERVE(place);
  }

  unsigned amount = 3;
  void* arguments[] = {&word, &amount};
  const CUDA_KERNEL_NODE_PARAMS_v1 call{function("add"), 2, 1, 1, 1, 1, 1, 0, arguments};
  CUDA_KERNEL_NODE_PARAMS_v1 kept{};
  CUgraphNodeParams empty{CU_GRAPH_NODE_TYPE_EMPTY};
  CUgraph graph = new_graph();
  CUgraphNode kernel = nullptr;
  CUgraphNode last = nullptr;
  CUgraphNode listed = nullptr;
  CUgraphExec exec = nullptr;
  CUgraphExecUpdateResult outcome{};
  size_t count = 1;
  OBSERVE(FORM(cuGraphAddKernelNode, 10000)(&kernel, graph, nullptr, 0, &call));
  OBSERVE(FORM(cuGraphKernelNodeGetParams, 10000)(kernel, &kept));
  OBSERVE(kept.gridDimX);
  OBSERVE(FORM(cuGraphAddNode, 12020)(&last, graph, nullptr, 0, &empty));
  OBSERVE(FORM(cuGraphAddDependencies, 10000)(graph, &kernel, &last, 1));
  OBSERVE(FORM(cuGraphNodeGetDependencies, 10000)(last, &listed, &count));
  OBSERVE(listed == kernel);
  using Instantiate = CUresult (*)(CUgraphExec*, CUgraph, CUgraphNode*, char*, size_t);
  OBSERVE(reinterpret_cast<Instantiate>(entry_point("cuGraphInstantiate", 11000, 0))(&exec, graph, nullptr,
                                                                                     nullptr, 0));
  amount = 5;
  OBSERVE(FORM(cuGraphExecKernelNodeSetParams, 10010)(exec, kernel, &call));
  OBSERVE(cuGraphLaunch(exec, nullptr));
  OBSERVE(word_at(word));
  OBSERVE(FORM(cuGraphRemoveDependencies, 10000)(graph, &kernel, &last, 1));
  OBSERVE(FORM(cuGraphExecUpdate, 10020)(exec, graph, &listed, &outcome));
  OBSERVE(outcome);

  CUstream stream = new_stream();
  CUstreamCaptureStatus status{};
  cuuint64_t id = 0;
  const CUgraphNode* frontier = nullptr;
  PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  PREPARE(cuLaunchHostFunc(stream, do_nothing, nullptr));
  OBSERVE(FORM(cuStreamGetCaptureInfo, 11030)(stream, &status, &id, &graph, &frontier, &count));
  OBSERVE(compat::words(status, count));
  OBSERVE(cuStreamEndCapture(stream, &graph));
}
