// Actions that ask about, wait for or adjust the device, streams, events and kernels.
#include "compat_tests/cases/runtime/random/actions.hpp"

namespace compat::program {
namespace {

// The calls that choose a device displace the program's own context.
void restore_own_context() {
  if (world.own_context != nullptr) DRIVER(cuCtxSetCurrent)(world.own_context);
}

void choose_device(Step& step) {
  CALL(cudaSetDevice, step.device());
  restore_own_context();
}

void list_devices(Step& step) {
  const int device = step.device();
  CALL(cudaSetValidDevices, In{device, text(device)}, step.usually({0, 1}, {-1}));
  restore_own_context();
}

void initialise_device(Step& step) {
  CALL(cudaInitDevice, step.device(), step.usually({0U, 2U}, {3U}), step.usually({0U, 1U}, {2U}));
  restore_own_context();
}

// Whether a context comes to keep its local memory is the driver's affair.
void ask_for_flags(Step& /*step*/) {
  const UnrecordedOut<unsigned> flags;
  if (!CALL(cudaGetDeviceFlags, flags)) return;
  unsigned drivers = *flags;
  DRIVER(cuCtxGetFlags)(&drivers);
  note(words(*flags & ~cudaDeviceLmemResizeToMax, ((*flags ^ drivers) & cudaDeviceLmemResizeToMax) == 0));
}

void unbind(Step& /*step*/) {
  if (world.own_context == nullptr) DRIVER(cuCtxSetCurrent)(nullptr);
}

void exchange_capture_mode(Step& step) {
  auto mode = step.option<cudaStreamCaptureMode>(3);
  if (CALL(cudaThreadExchangeStreamCaptureMode, Named{&mode, text(mode)})) note(text(mode));
}

void set_stream_attribute(Step& step) {
  const auto id = step.usually({cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributePriority},
                               {cudaLaunchAttributeCooperative});
  cudaLaunchAttributeValue value{};
  value.priority = step.pick({0, 1, 2, -1});
  CALL(cudaStreamSetAttribute, step.stream(), id, In{value, text(value.priority)});
}

void get_stream_attribute(Step& step) {
  const Out<cudaLaunchAttributeValue> value;
  if (CALL(cudaStreamGetAttribute, step.stream(),
           step.usually({cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributePriority},
                        {cudaLaunchAttributeCooperative}),
           value))
    note(text(value->priority));
}

void ask_about_a_kernel(Step& step) {
  const Out<cudaFuncAttributes> it;
  if (CALL(cudaFuncGetAttributes, it, step.func()))
    note(words(it->maxThreadsPerBlock, it->maxDynamicSharedSizeBytes, it->preferredShmemCarveout));
}

void set_kernel_attribute(Step& step) {
  if (step.one_in(2)) {
    CALL(cudaFuncSetAttribute, step.func(), cudaFuncAttributeMaxDynamicSharedMemorySize,
         step.usually({1024, 64 << 10}, {0, -1, 1 << 20}));
  } else {
    CALL(cudaFuncSetAttribute, step.func(),
         step.usually({cudaFuncAttributePreferredSharedMemoryCarveout}, {static_cast<cudaFuncAttribute>(0)}),
         step.usually({-1, 50}, {101}));
  }
}

}  // namespace

const Actions query_actions{
    replace_stream,
    replace_event,
    choose_device,
    list_devices,
    initialise_device,
    ask_for_flags,
    unbind,
    exchange_capture_mode,
    set_stream_attribute,
    get_stream_attribute,
    ask_about_a_kernel,
    set_kernel_attribute,
    [](Step&) { CALL(cudaDeviceSynchronize); },
    [](Step&) { CALL(cudaGetDevice, Out<int>{}); },
    [](Step&) { CALL(cudaGetDeviceCount, UnrecordedOut<int>{}); },
    [](Step&) { CALL(cudaDeviceGetCacheConfig, Out<cudaFuncCache>{}); },
    [](Step&) { CALL(cudaDeviceGetStreamPriorityRange, Out<int>{}, UnrecordedOut<int>{}); },
    [](Step&) { CALL(cudaFree, nullptr); },
    [](Step& s) { CALL(cudaSetDeviceFlags, s.usually({0U, 1U, 2U, 4U, 8U, 16U}, {3U, 256U})); },
    [](Step& s) { CALL(cudaGetDeviceProperties, Out<cudaDeviceProp>{}, s.device()); },
    [](Step& s) {
      CALL(cudaDeviceGetAttribute, Out<int>{},
           s.usually({cudaDevAttrWarpSize, cudaDevAttrMaxThreadsPerBlock}, {static_cast<cudaDeviceAttr>(0)}),
           s.device());
    },
    [](Step& s) { CALL(cudaDeviceSetCacheConfig, s.option<cudaFuncCache>(4)); },
    [](Step& s) {
      CALL(cudaDeviceGetLimit, UnrecordedOut<size_t>{},
           s.usually({cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}, {static_cast<cudaLimit>(99)}));
    },
    [](Step& s) {
      CALL(cudaDeviceSetLimit, s.usually({cudaLimitMaxL2FetchGranularity}, {static_cast<cudaLimit>(99)}),
           s.usually<size_t>({32, 64}, {1000}));
    },
    [](Step& s) { CALL(cudaDeviceCanAccessPeer, Out<int>{}, s.device(), s.device()); },
    [](Step& s) { CALL(cudaDeviceEnablePeerAccess, s.device(), s.usually({0U}, {1U})); },
    [](Step& s) { CALL(cudaDeviceDisablePeerAccess, s.device()); },
    [](Step& s) { CALL(cudaStreamQuery, s.stream()); },
    [](Step& s) { CALL(cudaStreamSynchronize, s.stream()); },
    [](Step& s) { CALL(cudaStreamGetFlags, s.stream(), Out<unsigned>{}); },
    [](Step& s) { CALL(cudaStreamGetPriority, s.stream(), Out<int>{}); },
    [](Step& s) { CALL(cudaStreamGetDevice, s.stream(), Out<int>{}); },
    [](Step& s) { CALL(cudaStreamGetId, s.stream(), UnrecordedOut<unsigned long long>{}); },
    [](Step& s) { CALL(cudaStreamCopyAttributes, s.stream(), s.stream()); },
    [](Step& s) { CALL(cudaStreamDestroy, named(s.pick<cudaStream_t>({nullptr, cudaStreamLegacy}))); },
    [](Step& s) { CALL(cudaEventQuery, s.event()); },
    [](Step& s) { CALL(cudaEventSynchronize, s.event()); },
    [](Step& s) { CALL(cudaEventElapsedTime, In{0.F, "out"}, s.event(), s.event()); },
    [](Step& s) { CALL(cudaFuncSetCacheConfig, s.func(), s.option<cudaFuncCache>(4)); },
    [](Step& s) { CALL(cudaFuncGetName, Out<const char*>{}, s.func()); },
    [](Step& s) {
      CALL(cudaFuncGetParamInfo, Named{kernels::mixed, "mixed"}, s.below(5), Out<size_t>{}, Out<size_t>{});
    },
    [](Step& s) {
      CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, UnrecordedOut<int>{}, s.func(),
           s.usually({32, 64}, {0, 2048}), s.usually<size_t>({0, 512}, {1 << 20}));
    },
};

}  // namespace compat::program
