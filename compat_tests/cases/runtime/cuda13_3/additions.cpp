// The functions and fields that CUDA 13.3 added. They need a driver as new, and say so on an older one.
#include "compat_tests/cases/runtime/support/sample_graph.hpp"
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

COMPAT_CASE("capture/a recapture reports a node that differs, where the driver lets it") {
  cudaStream_t stream = a_stream();
  int* values = device_ints();
  const auto record = [&](int amount) {
    PREPARE(cudaLaunchKernel(kernels::add, 1, 1, adding(values, 0, amount).kernelParams, 0, stream));
    cudaGraph_t graph = nullptr;
    OBSERVE(cudaStreamEndCapture(stream, &graph));
    return graph;
  };
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  cudaGraph_t graph = record(1);

  const auto note = [](void* data, cudaGraphNode_t, const cudaGraphNodeParams* original,
                       const cudaGraphNodeParams* recaptured, cudaGraphRecaptureStatus status) {
    *static_cast<std::string*>(data) = words(static_cast<int>(status), original->kernel.func == kernels::add,
                                             recaptured->kernel.func == kernels::add);
    return cudaSuccess;
  };
  std::string noted = "no call";
  cudaGraphRecaptureCallbackData callback{note, &noted};
  const cudaError_t begun =
      cudaStreamBeginRecaptureToGraph(stream, cudaStreamCaptureModeRelaxed, graph, &callback);
  OBSERVE(begun);
  if (begun == cudaSuccess) record(2);
  OBSERVE(noted);
  OBSERVE(cudaStreamBeginRecaptureToGraph(stream, cudaStreamCaptureModeRelaxed, nullptr, nullptr));
}

COMPAT_CASE("function/a kernel says whether the device may update its node") {
  cudaFuncAttributes attributes{.deviceNodeUpdateStatus = 99};
  OBSERVE(cudaFuncGetAttributes(&attributes, kernels::add));
  OBSERVE(attributes.deviceNodeUpdateStatus);
}

COMPAT_CASE("array/the formats of video, where the driver has them") {
  for (int kind = cudaChannelFormatKindUnsigned8Packed422; kind <= cudaChannelFormatKindUnsigned16Planar444;
       ++kind) {
    const bool is_packed = kind <= cudaChannelFormatKindUnsigned8Packed444;
    const int bits = !is_packed && kind % 2 == 1 ? 16 : 8;
    const cudaChannelFormatDesc format{bits, bits, bits, is_packed ? bits : 0,
                                       static_cast<cudaChannelFormatKind>(kind)};
    cudaArray_t array = nullptr;
    observe(words("kind", kind), cudaMallocArray(&array, &format, 16, 16));
  }
}

}  // namespace
}  // namespace compat
