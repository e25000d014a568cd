// Which fault a call reports when it has two, and what a refused call has already done.
#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"
#include "compat_tests/harness/children.hpp"

using namespace compat;

namespace {

constexpr cudaChannelFormatDesc no_format{24, 0, 0, 0, cudaChannelFormatKindSigned};

// Whether the call, as a thread's first, gets as far as binding a context.
bool binds(const std::function<cudaError_t()>& call) {
  bool is_bound = false;
  on_new_thread([&] {
    call();
    is_bound = current_context() != nullptr;
  });
  return is_bound;
}

// For a call that is given a stream whose capture is already broken.
cudaError_t in_broken_capture(const std::function<cudaError_t(cudaStream_t)>& call) {
  cudaStream_t stream = a_stream();
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  cudaStreamQuery(stream);
  const cudaError_t result = call(stream);
  cudaStreamEndCapture(stream, kept<cudaGraph_t>());
  return result;
}

}  // namespace

COMPAT_CASE("precedence/an array's shape is judged before its format") {
  for (const unsigned flags : {0U, 1U, 4U, 5U, 8U, 1U << 12}) {
    for (const cudaExtent extent : {cudaExtent{0, 0, 0},
                                    {0, 4, 6},
                                    {4, 0, 0},
                                    {4, 0, 6},
                                    {4, 4, 0},
                                    {4, 4, 5},
                                    {4, 4, 6},
                                    {4, 4, 12},
                                    {4, 8, 6}}) {
      observe(words(extent, "flags", flags),
              words(cudaMallocArray(kept<cudaArray_t>(), &no_format, extent.width, extent.height, flags),
                    cudaMalloc3DArray(kept<cudaArray_t>(), &no_format, extent, flags),
                    cudaMallocMipmappedArray(kept<cudaMipmappedArray_t>(), &no_format, extent, 1, flags)));
    }
  }
}

COMPAT_CASE("precedence/an empty 3D copy is not checked, but meets captures and is no graph node") {
  cudaMemcpy3DParms copy = copying(device_ints(), nullptr, 0, no_kind);
  OBSERVE(cudaMemcpy3D(&copy));
  OBSERVE(cudaMemcpy3DAsync(&copy, a_stream()));
  OBSERVE(in_broken_capture([&](cudaStream_t stream) { return cudaMemcpy3DAsync(&copy, stream); }));
  const cudaMemcpy3DPeerParms peer{};
  OBSERVE(in_broken_capture([&](cudaStream_t stream) { return cudaMemcpy3DPeerAsync(&peer, stream); }));
  OBSERVE(cudaGraphAddMemcpyNode(kept<cudaGraphNode_t>(), a_graph(), nullptr, 0, &copy));
  OBSERVE(cudaGraphAddMemcpyNode1D(kept<cudaGraphNode_t>(), a_graph(), nullptr, 0, device_ints(),
                                   device_ints(), 0, no_kind));

  cudaStream_t stream = a_stream(cudaStreamDefault);
  cudaGraph_t graph = nullptr;
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  OBSERVE(cudaMemcpy3DAsync(&copy, stream));
  OBSERVE(cudaStreamEndCapture(stream, &graph));
  OBSERVE(graph == nullptr ? 0 : node_count(graph));
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  OBSERVE(cudaMemcpy3D(&copy));
  OBSERVE(cudaStreamEndCapture(stream, &graph));
}

COMPAT_CASE("precedence/a copy node of one row with a null end") {
  const SampleGraph sample;
  int* const none = nullptr;
  for (const cudaMemcpyKind kind : {cudaMemcpyDeviceToHost, cudaMemcpyDefault, no_kind}) {
    for (const size_t bytes : {0, 16}) {
      const auto answers = [&](int* to, const int* from) {
        return words(
            cudaGraphAddMemcpyNode1D(kept<cudaGraphNode_t>(), a_graph(), nullptr, 0, to, from, bytes, kind),
            cudaGraphMemcpyNodeSetParams1D(sample.copy, to, from, bytes, kind));
      };
      observe(words("kind", static_cast<int>(kind), "bytes", bytes, "to null"), answers(none, sample.values));
      observe(words("kind", static_cast<int>(kind), "bytes", bytes, "from null"),
              answers(sample.result, none));
    }
  }
}

COMPAT_CASE("precedence/a copy's pitch is judged before its array, and its source before its destination") {
  int* host = pinned_ints();
  OBSERVE(cudaMemcpy2DToArray(nullptr, 0, 0, host, 8, 16, 2, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemcpy2DToArray(an_array(), 0, 0, host, 8, 16, 2, cudaMemcpyDeviceToHost));
  OBSERVE(cudaMemcpy2DFromArray(host, 8, nullptr, 0, 0, 16, 2, cudaMemcpyDeviceToHost));
  OBSERVE(cudaMemcpy2DFromArray(host, 8, an_array(), 0, 0, 16, 2, no_kind));

  const cudaPitchedPtr narrow{host, 8, 0, 4};
  OBSERVE(cudaMemcpy3D(kept<cudaMemcpy3DParms>({.srcPtr = narrow, .extent = {16, 2, 1}})));
  OBSERVE(cudaMemcpy3D(kept<cudaMemcpy3DParms>({.dstPtr = narrow, .extent = {16, 2, 1}})));
}

COMPAT_CASE("precedence/in a stream, an overrun of an array's row or of a symbol is judged last") {
  int* host = pinned_ints();
  cudaArray_t array = an_array();
  const auto past_the_row = [&](cudaStream_t stream) {
    return cudaMemcpyToArrayAsync(array, 500, 0, host, 16, cudaMemcpyHostToDevice, stream);
  };
  OBSERVE(past_the_row(a_stream()));
  OBSERVE(in_broken_capture(past_the_row));

  const auto past_the_table = [&](cudaStream_t stream) {
    return cudaMemcpyToSymbolAsync(kernels::table, host, 20, 0, cudaMemcpyHostToDevice, stream);
  };
  OBSERVE(past_the_table(a_stream()));
  OBSERVE(in_broken_capture(past_the_table));
  OBSERVE(cudaMemcpyToSymbol(kernels::table, host, 20, 0, no_kind));
  OBSERVE(cudaMemcpyToSymbolAsync(kernels::table, host, 20, 0, no_kind, a_stream()));
  OBSERVE(cudaMemcpyFromSymbolAsync(host, kernels::table, 20, 0, no_kind, a_stream()));
}

COMPAT_CASE("precedence/an unknown attribute is refused before a context is bound") {
  cudaStream_t stream = a_stream();
  const SampleGraph sample;
  for (int id = 0; id <= 20; ++id) {
    const auto attribute = static_cast<cudaLaunchAttributeID>(id);
    const auto on_stream = [&] {
      return cudaStreamSetAttribute(stream, attribute, kept<cudaLaunchAttributeValue>());
    };
    const auto on_node = [&] {
      return cudaGraphKernelNodeSetAttribute(sample.kernel, attribute, kept<cudaLaunchAttributeValue>());
    };
    const auto on_kernel = [&] {
      return cudaFuncSetAttribute(kernels::nothing, static_cast<cudaFuncAttribute>(id), 0);
    };
    observe(words("attribute", id, "passes for a stream, a node and a kernel"),
            words(binds(on_stream), binds(on_node), binds(on_kernel)));
  }
  OBSERVE(in_broken_capture([](cudaStream_t broken) {
    return cudaStreamSetAttribute(broken, cudaLaunchAttributeCooperative, kept<cudaLaunchAttributeValue>());
  }));
}

COMPAT_CASE("precedence/some refusals write to their results, and others do not") {
  PREPARE(cudaSetDevice(0));
  OBSERVE(writes<cudaChannelFormatDesc>([](auto* out) { cudaGetChannelDesc(out, nullptr); }));
  OBSERVE(writes<cudaChannelFormatDesc>([](auto* out) { cudaArrayGetInfo(out, nullptr, nullptr, nullptr); }));
  OBSERVE(writes<cudaPitchedPtr>([](auto* out) { cudaMalloc3D(out, {1 << 20, 1 << 15, 1 << 15}); }));
  OBSERVE(writes<void*>([](auto* out) { cudaHostGetDevicePointer(out, nullptr, 0); }));
  OBSERVE(writes<void*>([](auto* out) { cudaHostGetDevicePointer(out, pageable_ints(), 0); }));
  OBSERVE(
      writes<cudaGraphExecUpdateResultInfo>([](auto* out) { cudaGraphExecUpdate(nullptr, a_graph(), out); }));
}

COMPAT_CASE("precedence/a list of valid devices displaces the current context") {
  int device = 0;
  PREPARE(cudaSetDevice(0));
  OBSERVE(cudaSetValidDevices(&device, -1));
  OBSERVE(current_context() == nullptr);
  OBSERVE(cudaSetValidDevices(&device, 1));
  OBSERVE(current_context() == nullptr);
  OBSERVE(primary_is_active());
  a_context();
  OBSERVE(cudaSetValidDevices(nullptr, 0));
  OBSERVE(current_context() == nullptr);
}

COMPAT_CASE("precedence/the flags of a live context come before its device's") {
  PREPARE(cudaSetDevice(0));
  kernels::launch_nothing(1, 1);
  PREPARE(DRIVER(cuCtxSetFlags)(CU_CTX_SYNC_MEMOPS));
  unsigned flags = 0;
  unsigned contexts = 0;
  OBSERVE(cudaGetDeviceFlags(&flags));
  PREPARE(DRIVER(cuCtxGetFlags)(&contexts));
  OBSERVE(flags == (contexts | cudaDeviceMapHost));
}

COMPAT_CASE("precedence/bad flags for a device leave its context pushed") {
  CUcontext own = a_context();
  OBSERVE(cudaInitDevice(0, 3, cudaInitDeviceFlagsAreValid));
  OBSERVE(primary_is_active());
  OBSERVE(current_context() == own);
  PREPARE(DRIVER(cuCtxPopCurrent)(kept<CUcontext>()));
  OBSERVE(current_context() == own);
}

COMPAT_CASE("precedence/a launch of an impossible shape, during a capture") {
  cudaStream_t stream = a_stream();
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  OBSERVE(cudaLaunchKernel(kernels::nothing, 1, 2048, nullptr, 0, stream));
  OBSERVE(cudaStreamEndCapture(stream, kept<cudaGraph_t>()));
  OBSERVE(in_broken_capture(
      [](cudaStream_t broken) { return cudaLaunchKernel(kernels::nothing, 0, 1, nullptr, 0, broken); }));
  OBSERVE(in_broken_capture(
      [](cudaStream_t broken) { return cudaLaunchKernel(kernels::bounded, 1, 128, nullptr, 0, broken); }));
  OBSERVE(cudaLaunchKernel(nullptr, 0, 1, nullptr, 0, stream));
}

COMPAT_CASE("precedence/small mistakes that NVIDIA's does not survive") {
  const std::vector<std::pair<const char*, std::function<cudaError_t()>>> mistakes{
      {"attaching with no flags", [] { return cudaStreamAttachMemAsync(a_stream(), managed_ints(), 0, 0); }},
      {"one row of pitch 0 to an array",
       [] {
         return cudaMemcpy2DToArray(an_array(), 0, 0, device_ints(), 0, 16, 1, cudaMemcpyDeviceToDevice);
       }},
      {"one row of pitch 0 from an array",
       [] {
         return cudaMemcpy2DFromArray(device_ints(), 0, an_array(), 0, 0, 16, 1, cudaMemcpyDeviceToDevice);
       }},
  };
  survive_each(
      mistakes.size(), [&](size_t i) { return mistakes[i].first; },
      [&](size_t i) { return text(mistakes[i].second()); });
}
