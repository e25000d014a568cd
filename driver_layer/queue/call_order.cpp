#include "driver_layer/queue/call_order.hpp"

#include <cuda.h>

#include <algorithm>
#include <initializer_list>

namespace opencudart::queue {

// A name that cuda.h lacks does not compile.
#define CU(name) (static_cast<void>(sizeof(decltype(&::cu##name))), std::string_view{"cu" #name})

Order order_of(std::string_view name) {
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
  };
  const auto starts_with = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view it) { return name.starts_with(it); });
  };

  // The driver's private tables are for NVIDIA's libraries, and what those call in them stays unseen.
  if (is({CU(Init),
          CU(DriverGetVersion),
          CU(GetErrorName),
          CU(GetErrorString),
          CU(GetExportTable),
          CU(DeviceGet),
          CU(DeviceGetCount),
          CU(DeviceGetName),
          CU(DeviceGetUuid),
          CU(DeviceGetAttribute),
          CU(DeviceTotalMem),
          CU(DeviceCanAccessPeer),
          CU(DeviceGetDefaultMemPool),
          CU(DeviceGetMemPool),
          CU(DevicePrimaryCtxGetState),
          CU(CtxGetCurrent),
          CU(CtxSetCurrent),
          CU(CtxPushCurrent),
          CU(CtxPopCurrent),
          CU(CtxGetId),
          CU(CtxGetDevice),
          CU(CtxGetFlags),
          CU(CtxGetLimit),
          CU(CtxGetApiVersion),
          CU(CtxGetStreamPriorityRange),
          CU(ModuleGetLoadingMode),
          CU(FuncGetAttribute),
          CU(FuncGetName),
          CU(FuncGetParamInfo),
          CU(KernelGetAttribute),
          CU(KernelGetFunction),
          CU(KernelGetName),
          CU(KernelGetParamInfo),
          CU(PointerGetAttribute),
          CU(PointerGetAttributes),
          CU(MemGetAddressRange),
          CU(MemHostGetDevicePointer),
          CU(MemHostGetFlags),
          CU(StreamGetPriority),
          CU(StreamGetFlags),
          CU(StreamGetId),
          CU(StreamGetCtx),
          CU(StreamGetDevice),
          CU(StreamGetGreenCtx),
          CU(StreamGetAttribute),
          CU(StreamIsCapturing),
          CU(StreamGetCaptureInfo),
          CU(ThreadExchangeStreamCaptureMode),
          CU(EventCreate)}) ||
      starts_with({"cuOccupancy", "cuTensorMapEncode"}))
    return Order::independent;
  if (name == CU(GetProcAddress)) return Order::finds_function;

  if (starts_with({"cuStreamBegin"})) return Order::begins_capture;
  if (starts_with({"cuStreamEnd"})) return Order::ends_capture;
  if (is({CU(IpcGetEventHandle), CU(IpcOpenEventHandle)})) return Order::shares_event;
  if (name == CU(EventDestroy)) return Order::destroys_event;
  if (is({CU(MemFree), CU(MemFreeAsync), CU(MemFreeHost), CU(MemHostUnregister), CU(MemUnmap),
          CU(MemSetAccess), CU(IpcCloseMemHandle)}))
    return Order::frees_memory;

  if (is({CU(CtxSynchronize),
          CU(CtxRecordEvent),
          CU(CtxWaitEvent),
          CU(DevicePrimaryCtxRetain),
          CU(StreamCreate),
          CU(StreamCreateWithPriority),
          CU(StreamSynchronize),
          CU(StreamQuery),
          CU(StreamWaitEvent),
          CU(StreamAddCallback),
          CU(StreamBatchMemOp),
          CU(EventRecord),
          CU(EventRecordWithFlags),
          CU(EventQuery),
          CU(EventSynchronize),
          CU(EventElapsedTime),
          CU(MemGetInfo),
          CU(MemHostAlloc),
          CU(MemHostRegister),
          CU(MemCreate),
          CU(MemMap),
          CU(MemAdvise),
          CU(MemPrefetchAsync),
          CU(MemPoolGetAttribute),
          CU(ModuleGetFunction),
          CU(ModuleGetGlobal),
          CU(LibraryGetKernel),
          CU(LibraryGetGlobal),
          CU(LibraryGetModule),
          CU(TexObjectCreate),
          CU(TexObjectDestroy),
          CU(SurfObjectCreate),
          CU(SurfObjectDestroy),
          CU(GraphExecUpdate),
          CU(GraphExecKernelNodeSetParams)}) ||
      starts_with({"cuLaunch", "cuMemcpy", "cuMemset", "cuMemAlloc", "cuModuleLoad", "cuLibraryLoad",
                   "cuStreamWaitValue", "cuStreamWriteValue"}))
    return Order::follows;
  // A graph may free memory.
  return name == CU(GraphLaunch) ? Order::frees_memory : Order::changes;
}

}  // namespace opencudart::queue
