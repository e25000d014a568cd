// The twins that a program built with --default-stream per-thread calls. Each leaves its mark on the thread
// and calls the plain function, whose gate then hands the body the driver's per-thread table.
#include <tuple>

#include "runtime/api/compiler_hooks.hpp"
#include "runtime/core/thread_state.hpp"

#if CUDART_VERSION < 13000
#include "runtime/api/cuda12/hidden_forms.hpp"
#endif

namespace {

template <typename... Parameters>
std::tuple<Parameters...> parameters_of(cudaError_t (*)(Parameters...));

template <auto function, size_t index>
using Parameter = std::tuple_element_t<index, decltype(parameters_of(function))>;

}  // namespace

// C++ cannot define a function from its type alone, so a twin states how many parameters it has. A wrong
// count does not compile.
#define EACH_1(item, name) item(name, 0)
#define EACH_2(item, name) EACH_1(item, name), item(name, 1)
#define EACH_3(item, name) EACH_2(item, name), item(name, 2)
#define EACH_4(item, name) EACH_3(item, name), item(name, 3)
#define EACH_5(item, name) EACH_4(item, name), item(name, 4)
#define EACH_6(item, name) EACH_5(item, name), item(name, 5)
#define EACH_7(item, name) EACH_6(item, name), item(name, 6)
#define EACH_8(item, name) EACH_7(item, name), item(name, 7)
#define EACH_9(item, name) EACH_8(item, name), item(name, 8)
#define PARAMETER(name, index) Parameter<name, index> argument##index
#define ARGUMENT(name, index) argument##index

#define TWIN(name, suffix, count)                                             \
  OPENCUDART_EXPORT cudaError_t name##suffix(EACH_##count(PARAMETER, name)) { \
    opencudart::runtime::this_thread().twin = #suffix;                        \
    return (&(name))(EACH_##count(ARGUMENT, name));                           \
  }

TWIN(__cudaLaunchKernel, _ptsz, 6)
TWIN(cudaEventRecordWithFlags, _ptsz, 3)
TWIN(cudaEventRecord, _ptsz, 2)
TWIN(cudaFreeAsync, _ptsz, 2)
TWIN(cudaGetDriverEntryPointByVersion, _ptsz, 5)
TWIN(cudaGetDriverEntryPoint, _ptsz, 4)
TWIN(cudaGraphInstantiateWithParams, _ptsz, 3)
TWIN(cudaGraphLaunch, _ptsz, 2)
TWIN(cudaGraphUpload, _ptsz, 2)
TWIN(cudaLaunchCooperativeKernel, _ptsz, 6)
TWIN(cudaLaunchHostFunc, _ptsz, 3)
TWIN(cudaLaunchKernelExC, _ptsz, 3)
TWIN(cudaLaunchKernel, _ptsz, 6)
TWIN(cudaMallocAsync, _ptsz, 3)
TWIN(cudaMallocFromPoolAsync, _ptsz, 4)
TWIN(cudaMemcpy2DArrayToArray, _ptds, 9)
TWIN(cudaMemcpy2DAsync, _ptsz, 8)
TWIN(cudaMemcpy2DFromArrayAsync, _ptsz, 9)
TWIN(cudaMemcpy2DFromArray, _ptds, 8)
TWIN(cudaMemcpy2DToArrayAsync, _ptsz, 9)
TWIN(cudaMemcpy2DToArray, _ptds, 8)
TWIN(cudaMemcpy2D, _ptds, 7)
TWIN(cudaMemcpy3DAsync, _ptsz, 2)
TWIN(cudaMemcpy3DPeerAsync, _ptsz, 2)
TWIN(cudaMemcpy3DPeer, _ptds, 1)
TWIN(cudaMemcpy3D, _ptds, 1)
TWIN(cudaMemcpyArrayToArray, _ptds, 8)
TWIN(cudaMemcpyAsync, _ptsz, 5)
TWIN(cudaMemcpyFromArrayAsync, _ptsz, 7)
TWIN(cudaMemcpyFromArray, _ptds, 6)
TWIN(cudaMemcpyFromSymbolAsync, _ptsz, 6)
TWIN(cudaMemcpyFromSymbol, _ptds, 5)
TWIN(cudaMemcpyToArrayAsync, _ptsz, 7)
TWIN(cudaMemcpyToArray, _ptds, 6)
TWIN(cudaMemcpyToSymbolAsync, _ptsz, 6)
TWIN(cudaMemcpyToSymbol, _ptds, 5)
TWIN(cudaMemcpy, _ptds, 4)
TWIN(cudaMemset2DAsync, _ptsz, 6)
TWIN(cudaMemset2D, _ptds, 5)
TWIN(cudaMemset3DAsync, _ptsz, 4)
TWIN(cudaMemset3D, _ptds, 3)
TWIN(cudaMemsetAsync, _ptsz, 4)
TWIN(cudaMemset, _ptds, 3)
TWIN(cudaSignalExternalSemaphoresAsync, _ptsz, 4)
TWIN(cudaStreamAddCallback, _ptsz, 4)
TWIN(cudaStreamAttachMemAsync, _ptsz, 4)
TWIN(cudaStreamBeginCaptureToGraph, _ptsz, 6)
TWIN(cudaStreamBeginCapture, _ptsz, 2)
TWIN(cudaStreamCopyAttributes, _ptsz, 2)
TWIN(cudaStreamEndCapture, _ptsz, 2)
TWIN(cudaStreamGetAttribute, _ptsz, 3)
TWIN(cudaStreamGetDevice, _ptsz, 2)
TWIN(cudaStreamGetFlags, _ptsz, 2)
TWIN(cudaStreamGetId, _ptsz, 2)
TWIN(cudaStreamGetPriority, _ptsz, 2)
TWIN(cudaStreamIsCapturing, _ptsz, 2)
TWIN(cudaStreamQuery, _ptsz, 1)
TWIN(cudaStreamSetAttribute, _ptsz, 3)
TWIN(cudaStreamSynchronize, _ptsz, 1)
TWIN(cudaStreamWaitEvent, _ptsz, 3)
TWIN(cudaWaitExternalSemaphoresAsync, _ptsz, 4)

#if CUDART_VERSION < 13000
TWIN(cudaMemPrefetchAsync, _ptsz, 4)
TWIN(cudaMemPrefetchAsync_v2, _ptsz, 5)
TWIN(cudaMemcpy3DBatchAsync, _ptsz, 5)
TWIN(cudaMemcpyBatchAsync, _ptsz, 9)
TWIN(cudaSignalExternalSemaphoresAsync_v2, _ptsz, 4)
TWIN(cudaStreamGetCaptureInfo, _ptsz, 3)
TWIN(cudaStreamGetCaptureInfo_v2, _ptsz, 6)
TWIN(cudaStreamGetCaptureInfo_v3, _ptsz, 7)
TWIN(cudaStreamUpdateCaptureDependencies, _ptsz, 4)
TWIN(cudaStreamUpdateCaptureDependencies_v2, _ptsz, 5)
TWIN(cudaWaitExternalSemaphoresAsync_v2, _ptsz, 4)
#else
TWIN(cudaMemDiscardAndPrefetchBatchAsync, _ptsz, 8)
TWIN(cudaMemDiscardBatchAsync, _ptsz, 5)
TWIN(cudaMemPrefetchAsync, _ptsz, 5)
TWIN(cudaMemPrefetchBatchAsync, _ptsz, 8)
TWIN(cudaMemcpy3DBatchAsync, _ptsz, 4)
TWIN(cudaMemcpyBatchAsync, _ptsz, 8)
TWIN(cudaStreamGetCaptureInfo, _ptsz, 7)
TWIN(cudaStreamUpdateCaptureDependencies, _ptsz, 5)
#endif

#if CUDART_VERSION >= 13010
TWIN(cudaStreamGetDevResource, _ptsz, 3)
#endif

#if CUDART_VERSION >= 13020
TWIN(cudaLaunchHostFunc_v2, _ptsz, 4)
TWIN(cudaMemcpy3DWithAttributesAsync, _ptsz, 3)
TWIN(cudaMemcpyWithAttributesAsync, _ptsz, 5)
#endif
