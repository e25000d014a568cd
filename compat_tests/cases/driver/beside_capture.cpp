// Calls that do not name a captured stream, made while a capture is open: their results, and the capture's
// fate.
#include <functional>
#include <map>

#include <cudaProfiler.h>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

// How a capture and a call that is made beside it stand to each other.
struct Situation {
  const char* name;
  CUstreamCaptureMode capture_mode;
  bool on_another_thread = false;
  CUstreamCaptureMode caller_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  unsigned stream_flags = CU_STREAM_NON_BLOCKING;
};

constexpr Situation situations[] = {
    {"global", CU_STREAM_CAPTURE_MODE_GLOBAL},
    {"global-elsewhere", CU_STREAM_CAPTURE_MODE_GLOBAL, true},
    {"local", CU_STREAM_CAPTURE_MODE_THREAD_LOCAL},
    {"local-elsewhere", CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, true},
    {"relaxed", CU_STREAM_CAPTURE_MODE_RELAXED},
    {"relaxed-blocking", CU_STREAM_CAPTURE_MODE_RELAXED, false, CU_STREAM_CAPTURE_MODE_GLOBAL,
     CU_STREAM_DEFAULT},
    {"exchanged", CU_STREAM_CAPTURE_MODE_GLOBAL, false, CU_STREAM_CAPTURE_MODE_RELAXED},
    {"exchanged-elsewhere", CU_STREAM_CAPTURE_MODE_GLOBAL, true, CU_STREAM_CAPTURE_MODE_RELAXED},
};

using Call = std::function<CUresult()>;

CUstream capturing = nullptr;

std::string outcome_in(const Situation& situation, const Call& call) {
  static CUfunction add = function("add");
  static const CUdeviceptr word = zeroed();
  CUcontext context = current();
  CUstream stream = capturing = new_stream(situation.stream_flags);
  CUresult result{};
  const auto make_call = [&] {
    CUstreamCaptureMode mode = situation.caller_mode;
    PREPARE(cuCtxSetCurrent(context));
    PREPARE(cuThreadExchangeStreamCaptureMode(&mode));
    result = call();
    PREPARE(cuThreadExchangeStreamCaptureMode(&mode));
  };
  PREPARE(cuStreamBeginCapture(stream, situation.capture_mode));
  PREPARE(launch(add, word, 1, stream));
  situation.on_another_thread ? on_another_thread(make_call) : make_call();
  CUgraph graph = nullptr;
  const bool sound = cuStreamEndCapture(stream, &graph) == CUDA_SUCCESS;
  PREPARE(cuStreamDestroy(stream));
  PREPARE(cuCtxSynchronize());
  return compat::words(result, sound ? "and sound" : "and spoilt");
}

// Each outcome, with the situations that have it. `prepare` makes new objects for every call.
std::string outcomes_of(const std::function<Call()>& prepare) {
  std::map<std::string, std::string> situations_by_outcome;
  for (const Situation& situation : situations)
    (situations_by_outcome[outcome_in(situation, prepare())] += ' ') += situation.name;
  if (situations_by_outcome.size() == 1) return situations_by_outcome.begin()->first;
  std::string text;
  for (const auto& [outcome, names] : situations_by_outcome)
    text.append(text.empty() ? "" : "; ").append(outcome).append(":").append(names);
  return text;
}

template <typename Handle, typename Create>
Handle made_by(Create create) {
  Handle handle{};
  PREPARE(create(&handle));
  return handle;
}

CUlibrary new_library() {
  return made_by<CUlibrary>(
      [](auto* made) { return cuLibraryLoadData(made, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0); });
}

CUlibrary library_in_context() {
  CUlibrary library = new_library();
  made_by<CUmodule>([&](auto* made) { return cuLibraryGetModule(made, library); });
  return library;
}

CUkernel new_kernel() {
  return made_by<CUkernel>([](auto* made) { return cuLibraryGetKernel(made, new_library(), "count"); });
}

CUfunction unloaded_function() {
  return made_by<CUfunction>([](auto* made) { return cuModuleEnumerateFunctions(made, 1, load_module()); });
}

CUdeviceptr managed() {
  return made_by<CUdeviceptr>([](auto* made) { return cuMemAllocManaged(made, 4, CU_MEM_ATTACH_GLOBAL); });
}

void* plain_page() {
  alignas(4096) static char pages[32][4096];
  static size_t used = 0;
  return pages[used++ % std::size(pages)];
}

void* registered_page() {
  void* page = plain_page();
  PREPARE(cuMemHostRegister(page, 4096, 0));
  return page;
}

constexpr CUmemLocation device_0{CU_MEM_LOCATION_TYPE_DEVICE, 0};
constexpr CUmemAllocationProp physical_kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device_0};
constexpr CUmemPoolProps pool_kind{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device_0};
constexpr CUmemAccessDesc full_access{device_0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
constexpr CUDA_ARRAY3D_DESCRIPTOR small_array{8, 8, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};

CUdeviceptr reservation() {
  return made_by<CUdeviceptr>([](auto* made) { return cuMemAddressReserve(made, 2 * mib, 0, 0, 0); });
}

CUmemGenericAllocationHandle physical() {
  return made_by<CUmemGenericAllocationHandle>(
      [](auto* made) { return cuMemCreate(made, 2 * mib, &physical_kind, 0); });
}

CUdeviceptr mapping() {
  const CUdeviceptr range = reservation();
  PREPARE(cuMemMap(range, 2 * mib, 0, physical(), 0));
  PREPARE(cuMemSetAccess(range, 2 * mib, &full_access, 1));
  return range;
}

CUmemoryPool new_pool() {
  return made_by<CUmemoryPool>([](auto* made) { return cuMemPoolCreate(made, &pool_kind); });
}

CUdeviceptr pooled() {
  const auto block = made_by<CUdeviceptr>([](auto* made) { return cuMemAllocAsync(made, 4, nullptr); });
  PREPARE(cuStreamSynchronize(nullptr));
  return block;
}

CUmipmappedArray new_mipmap() {
  return made_by<CUmipmappedArray>([](auto* made) { return cuMipmappedArrayCreate(made, &small_array, 2); });
}

CUDA_RESOURCE_DESC array_resource() { return {CU_RESOURCE_TYPE_ARRAY, {.array = {new_array(small_array)}}}; }

CUtexObject new_texture() {
  const CUDA_RESOURCE_DESC resource = array_resource();
  const CUDA_TEXTURE_DESC sampling{};
  return made_by<CUtexObject>(
      [&](auto* made) { return cuTexObjectCreate(made, &resource, &sampling, nullptr); });
}

CUsurfObject new_surface() {
  const CUDA_RESOURCE_DESC resource = array_resource();
  return made_by<CUsurfObject>([&](auto* made) { return cuSurfObjectCreate(made, &resource); });
}

CUevent finished_event() {
  CUevent event = new_event();
  PREPARE(cuEventRecord(event, nullptr));
  PREPARE(cuEventSynchronize(event));
  return event;
}

CUstream apart() { return new_stream(CU_STREAM_NON_BLOCKING); }

CUcontext other_context() {
  CUcontext context = new_context();
  PREPARE(cuCtxPopCurrent(nullptr));
  return context;
}

CUgraph graph_with_set() {
  const CUDA_MEMSET_NODE_PARAMS set{zeroed(), 0, 1, 4, 1, 1};
  CUgraph graph = new_graph();
  made_by<CUgraphNode>(
      [&](auto* made) { return cuGraphAddMemsetNode(made, graph, nullptr, 0, &set, current()); });
  return graph;
}

CUuserObject new_user_object() {
  return made_by<CUuserObject>([](auto* made) {
    return cuUserObjectCreate(made, nullptr, do_nothing, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  });
}

// Where a call may put a result that the case does not look at.
template <typename T>
T* out() {
  static T unused[8]{};
  return unused;
}

}  // namespace

#define OBSERVE_BESIDE(...) \
  compat::observe(#__VA_ARGS__, outcomes_of([&]() -> Call { return [&] { return __VA_ARGS__; }; }))
// The call knows `object`, which is made before the capture begins, as `it`.
#define OBSERVE_BESIDE_WITH(object, ...)         \
  compat::observe(#__VA_ARGS__ " with " #object, \
                  outcomes_of([&]() -> Call { return [&, it = object]() mutable { return __VA_ARGS__; }; }))

COMPAT_CASE("beside_capture/modules") {
  start();
  CUfunction add = function("add");
  OBSERVE_BESIDE(cuModuleLoadData(out<CUmodule>(), ptx));
  OBSERVE_BESIDE_WITH(load_module(), cuModuleUnload(it));
  OBSERVE_BESIDE_WITH(load_module(), cuModuleGetFunction(out<CUfunction>(), it, "add"));
  OBSERVE_BESIDE_WITH(load_module(), cuModuleGetGlobal(out<CUdeviceptr>(), nullptr, it, "counter"));
  OBSERVE_BESIDE_WITH(load_module(), cuModuleEnumerateFunctions(out<CUfunction>(), 5, it));
  OBSERVE_BESIDE_WITH(unloaded_function(), cuFuncLoad(it));
  OBSERVE_BESIDE(cuFuncGetAttribute(out<int>(), CU_FUNC_ATTRIBUTE_NUM_REGS, add));
  OBSERVE_BESIDE(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024));
  OBSERVE_BESIDE(cuFuncSetCacheConfig(add, CU_FUNC_CACHE_PREFER_L1));
  OBSERVE_BESIDE(cuFuncGetName(out<const char*>(), add));
  OBSERVE_BESIDE(cuFuncGetParamInfo(add, 0, out<size_t>(), out<size_t>()));
  OBSERVE_BESIDE(cuOccupancyMaxActiveBlocksPerMultiprocessor(out<int>(), add, 32, 0));
  OBSERVE_BESIDE(cuOccupancyMaxPotentialBlockSize(out<int>(), out<int>() + 1, add, nullptr, 0, 0));
}

COMPAT_CASE("beside_capture/libraries and their kernels") {
  start();
  CUstream stream = apart();
  OBSERVE_BESIDE(cuLibraryLoadData(out<CUlibrary>(), ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OBSERVE_BESIDE_WITH(new_library(), cuLibraryUnload(it));
  OBSERVE_BESIDE_WITH(library_in_context(), cuLibraryUnload(it));
  OBSERVE_BESIDE_WITH(new_library(), cuLibraryGetKernel(out<CUkernel>(), it, "add"));
  OBSERVE_BESIDE_WITH(new_library(), cuLibraryEnumerateKernels(out<CUkernel>(), 5, it));
  OBSERVE_BESIDE_WITH(new_library(), cuLibraryGetModule(out<CUmodule>(), it));
  OBSERVE_BESIDE_WITH(new_library(), cuLibraryGetGlobal(out<CUdeviceptr>(), nullptr, it, "counter"));
  OBSERVE_BESIDE_WITH(new_library(), cuLibraryGetManaged(out<CUdeviceptr>(), nullptr, it, "shared_word"));
  OBSERVE_BESIDE_WITH(new_kernel(), cuKernelGetFunction(out<CUfunction>(), it));
  OBSERVE_BESIDE_WITH(new_kernel(), cuKernelGetAttribute(out<int>(), CU_FUNC_ATTRIBUTE_NUM_REGS, it, 0));
  OBSERVE_BESIDE_WITH(new_kernel(),
                      cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024, it, 0));
  OBSERVE_BESIDE_WITH(new_kernel(), cuKernelSetCacheConfig(it, CU_FUNC_CACHE_PREFER_L1, 0));
  OBSERVE_BESIDE_WITH(new_kernel(), cuKernelGetName(out<const char*>(), it));
  OBSERVE_BESIDE_WITH(new_kernel(), cuKernelGetParamInfo(it, 0, out<size_t>(), out<size_t>()));
  OBSERVE_BESIDE_WITH(reinterpret_cast<CUfunction>(new_kernel()),
                      cuLaunchKernel(it, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
}

COMPAT_CASE("beside_capture/allocations and pointers") {
  start();
  const CUdeviceptr block = zeroed();
  const CUdeviceptr shared = managed();
  void* host = pinned(4);
  CUpointer_attribute type = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* answer = out<size_t>();
  const unsigned off = 0;
  OBSERVE_BESIDE(cuMemAlloc(out<CUdeviceptr>(), 4));
  OBSERVE_BESIDE(cuMemAlloc(out<CUdeviceptr>(), 0));
  OBSERVE_BESIDE(cuMemAllocPitch(out<CUdeviceptr>(), out<size_t>(), 4, 4, 4));
  OBSERVE_BESIDE(cuMemAllocManaged(out<CUdeviceptr>(), 4, CU_MEM_ATTACH_GLOBAL));
  OBSERVE_BESIDE(cuMemHostAlloc(out<void*>(), 4, CU_MEMHOSTALLOC_PORTABLE));
  OBSERVE_BESIDE(cuMemHostAlloc(out<void*>(), 0, 0));
  OBSERVE_BESIDE_WITH(zeroed(), cuMemFree(it));
  OBSERVE_BESIDE_WITH(managed(), cuMemFree(it));
  OBSERVE_BESIDE_WITH(pooled(), cuMemFree(it));
  OBSERVE_BESIDE(cuMemFree(0));
  OBSERVE_BESIDE_WITH(pinned(4), cuMemFreeHost(it));
  OBSERVE_BESIDE_WITH(plain_page(), cuMemHostRegister(it, 4096, 0));
  OBSERVE_BESIDE_WITH(registered_page(), cuMemHostUnregister(it));
  OBSERVE_BESIDE(cuMemGetInfo(out<size_t>(), out<size_t>()));
  OBSERVE_BESIDE(cuMemGetAddressRange(out<CUdeviceptr>(), out<size_t>(), block));
  OBSERVE_BESIDE(cuMemHostGetDevicePointer(out<CUdeviceptr>(), host, 0));
  OBSERVE_BESIDE(cuMemHostGetFlags(out<unsigned>(), host));
  OBSERVE_BESIDE(cuPointerGetAttribute(answer, type, block));
  OBSERVE_BESIDE(cuPointerGetAttribute(answer, type, address(&type)));
  OBSERVE_BESIDE(cuPointerGetAttributes(1, &type, &answer, block));
  OBSERVE_BESIDE(cuPointerSetAttribute(&off, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, block));
  OBSERVE_BESIDE(cuMemAdvise(shared, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, device_0));
  OBSERVE_BESIDE(cuMemRangeGetAttribute(answer, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, shared, 4));
  CUmem_range_attribute read_mostly = CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY;
  size_t size = 4;
  OBSERVE_BESIDE(cuMemRangeGetAttributes(&answer, &size, &read_mostly, 1, shared, 4));
}

COMPAT_CASE("beside_capture/reserved addresses and physical memory") {
  start();
  const CUdeviceptr mapped = mapping();
  const CUmemGenericAllocationHandle memory = physical();
  OBSERVE_BESIDE(
      cuMemGetAllocationGranularity(out<size_t>(), &physical_kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  OBSERVE_BESIDE(cuMemAddressReserve(out<CUdeviceptr>(), 2 * mib, 0, 0, 0));
  OBSERVE_BESIDE_WITH(reservation(), cuMemAddressFree(it, 2 * mib));
  OBSERVE_BESIDE(cuMemCreate(out<CUmemGenericAllocationHandle>(), 2 * mib, &physical_kind, 0));
  OBSERVE_BESIDE_WITH(physical(), cuMemRelease(it));
  OBSERVE_BESIDE_WITH(reservation(), cuMemMap(it, 2 * mib, 0, memory, 0));
  OBSERVE_BESIDE_WITH(mapping(), cuMemUnmap(it, 2 * mib));
  OBSERVE_BESIDE(cuMemSetAccess(mapped, 2 * mib, &full_access, 1));
  OBSERVE_BESIDE(cuMemGetAccess(out<unsigned long long>(), &device_0, mapped));
  OBSERVE_BESIDE(
      cuMemRetainAllocationHandle(out<CUmemGenericAllocationHandle>(), reinterpret_cast<void*>(mapped)));
  OBSERVE_BESIDE(cuMemGetAllocationPropertiesFromHandle(out<CUmemAllocationProp>(), memory));
}

COMPAT_CASE("beside_capture/pools") {
  start();
  CUstream stream = apart();
  CUmemoryPool pool = new_pool();
  CUmemLocation place = device_0;
  cuuint64_t figure = 0;
  OBSERVE_BESIDE(cuDeviceGetDefaultMemPool(out<CUmemoryPool>(), 0));
  OBSERVE_BESIDE(cuDeviceGetMemPool(out<CUmemoryPool>(), 0));
  OBSERVE_BESIDE(cuMemGetDefaultMemPool(out<CUmemoryPool>(), &place, CU_MEM_ALLOCATION_TYPE_PINNED));
  OBSERVE_BESIDE(cuMemGetMemPool(out<CUmemoryPool>(), &place, CU_MEM_ALLOCATION_TYPE_PINNED));
  OBSERVE_BESIDE(cuMemPoolCreate(out<CUmemoryPool>(), &pool_kind));
  OBSERVE_BESIDE_WITH(new_pool(), cuMemPoolDestroy(it));
  OBSERVE_BESIDE(cuMemPoolTrimTo(pool, 0));
  OBSERVE_BESIDE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &figure));
  OBSERVE_BESIDE(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &figure));
  OBSERVE_BESIDE(cuMemPoolSetAccess(pool, &full_access, 1));
  OBSERVE_BESIDE(cuMemPoolGetAccess(out<CUmemAccess_flags>(), pool, &place));
  OBSERVE_BESIDE(cuMemAllocAsync(out<CUdeviceptr>(), 4, stream));
  OBSERVE_BESIDE(cuMemAllocFromPoolAsync(out<CUdeviceptr>(), 4, pool, stream));
  OBSERVE_BESIDE_WITH(pooled(), cuMemFreeAsync(it, stream));
  OBSERVE_BESIDE_WITH(zeroed(), cuMemFreeAsync(it, stream));
  OBSERVE_BESIDE(cuMemFreeAsync(0, stream));
  OBSERVE_BESIDE(cuDeviceSetMemPool(0, pool));
  OBSERVE_BESIDE(cuMemSetMemPool(&place, CU_MEM_ALLOCATION_TYPE_PINNED, pool));
}

COMPAT_CASE("beside_capture/arrays, textures and surfaces") {
  start();
  const CUDA_TEXTURE_DESC sampling{};
  OBSERVE_BESIDE(cuArray3DCreate(out<CUarray>(), &small_array));
  OBSERVE_BESIDE_WITH(new_array(small_array), cuArray3DGetDescriptor(out<CUDA_ARRAY3D_DESCRIPTOR>(), it));
  OBSERVE_BESIDE_WITH(new_array(small_array), cuArrayGetDescriptor(out<CUDA_ARRAY_DESCRIPTOR>(), it));
  OBSERVE_BESIDE_WITH(new_array(small_array), cuArrayDestroy(it));
  OBSERVE_BESIDE(cuMipmappedArrayCreate(out<CUmipmappedArray>(), &small_array, 2));
  OBSERVE_BESIDE_WITH(new_mipmap(), cuMipmappedArrayGetLevel(out<CUarray>(), it, 1));
  OBSERVE_BESIDE_WITH(new_mipmap(), cuMipmappedArrayDestroy(it));
  OBSERVE_BESIDE_WITH(array_resource(), cuTexObjectCreate(out<CUtexObject>(), &it, &sampling, nullptr));
  OBSERVE_BESIDE_WITH(new_texture(), cuTexObjectGetResourceDesc(out<CUDA_RESOURCE_DESC>(), it));
  OBSERVE_BESIDE_WITH(new_texture(), cuTexObjectGetTextureDesc(out<CUDA_TEXTURE_DESC>(), it));
  OBSERVE_BESIDE_WITH(new_texture(), cuTexObjectGetResourceViewDesc(out<CUDA_RESOURCE_VIEW_DESC>(), it));
  OBSERVE_BESIDE_WITH(new_texture(), cuTexObjectDestroy(it));
  OBSERVE_BESIDE_WITH(array_resource(), cuSurfObjectCreate(out<CUsurfObject>(), &it));
  OBSERVE_BESIDE_WITH(new_surface(), cuSurfObjectGetResourceDesc(out<CUDA_RESOURCE_DESC>(), it));
  OBSERVE_BESIDE_WITH(new_surface(), cuSurfObjectDestroy(it));
}

COMPAT_CASE("beside_capture/releasing nothing") {
  start();
  OBSERVE_BESIDE(cuMemFreeHost(nullptr));
  OBSERVE_BESIDE(cuMemHostUnregister(nullptr));
  OBSERVE_BESIDE(cuArrayDestroy(nullptr));
  OBSERVE_BESIDE(cuMipmappedArrayDestroy(nullptr));
  OBSERVE_BESIDE(cuTexObjectDestroy(0));
  OBSERVE_BESIDE(cuSurfObjectDestroy(0));
  OBSERVE_BESIDE(cuMemPoolDestroy(nullptr));
  OBSERVE_BESIDE(cuGraphExecDestroy(nullptr));
  OBSERVE_BESIDE(cuModuleUnload(nullptr));
  OBSERVE_BESIDE(cuLibraryUnload(nullptr));
}

COMPAT_CASE("beside_capture/streams and events") {
  start();
  CUstream stream = apart();
  CUevent event = finished_event();
  const CUstreamAttrValue priority{.priority = 0};
  OBSERVE_BESIDE(cuStreamCreate(out<CUstream>(), CU_STREAM_DEFAULT));
  OBSERVE_BESIDE(cuStreamCreateWithPriority(out<CUstream>(), CU_STREAM_NON_BLOCKING, -1));
  OBSERVE_BESIDE_WITH(new_stream(), cuStreamDestroy(it));
  OBSERVE_BESIDE(cuStreamQuery(stream));
  OBSERVE_BESIDE(cuStreamSynchronize(stream));
  OBSERVE_BESIDE(cuStreamQuery(nullptr));
  OBSERVE_BESIDE(cuStreamSynchronize(nullptr));
  OBSERVE_BESIDE(cuStreamSynchronize(CU_STREAM_PER_THREAD));
  for (CUstream asked : {stream, CU_STREAM_LEGACY}) {
    OBSERVE(asked == CU_STREAM_LEGACY);
    OBSERVE_BESIDE(cuStreamGetFlags(asked, out<unsigned>()));
    OBSERVE_BESIDE(cuStreamGetId(asked, out<unsigned long long>()));
    OBSERVE_BESIDE(cuStreamGetPriority(asked, out<int>()));
    OBSERVE_BESIDE(cuStreamGetDevice(asked, out<CUdevice>()));
    OBSERVE_BESIDE(cuStreamGetCtx(asked, out<CUcontext>()));
    OBSERVE_BESIDE(cuStreamIsCapturing(asked, out<CUstreamCaptureStatus>()));
    OBSERVE_BESIDE(cuStreamSetAttribute(asked, CU_LAUNCH_ATTRIBUTE_PRIORITY, &priority));
    OBSERVE_BESIDE(cuStreamWaitEvent(asked, event, 0));
    OBSERVE_BESIDE_WITH(new_event(), cuEventRecord(it, asked));
    OBSERVE_BESIDE(cuLaunchHostFunc(asked, do_nothing, nullptr));
    OBSERVE_BESIDE(cuStreamAddCallback(asked, [](CUstream, CUresult, void*) {}, nullptr, 0));
  }
  OBSERVE_BESIDE(cuEventCreate(out<CUevent>(), CU_EVENT_BLOCKING_SYNC));
  OBSERVE_BESIDE_WITH(finished_event(), cuEventDestroy(it));
  OBSERVE_BESIDE(cuEventQuery(event));
  OBSERVE_BESIDE(cuEventSynchronize(event));
  OBSERVE_BESIDE_WITH(new_event(), cuEventQuery(it));
  OBSERVE_BESIDE_WITH(new_event(), cuEventSynchronize(it));
  OBSERVE_BESIDE(cuEventElapsedTime(out<float>(), event, event));
}

COMPAT_CASE("beside_capture/questions about the captured stream itself") {
  start();
  OBSERVE_BESIDE(cuStreamGetFlags(capturing, out<unsigned>()));
  OBSERVE_BESIDE(cuStreamGetId(capturing, out<unsigned long long>()));
  OBSERVE_BESIDE(cuStreamGetPriority(capturing, out<int>()));
  OBSERVE_BESIDE(cuStreamGetDevice(capturing, out<CUdevice>()));
  OBSERVE_BESIDE(cuStreamGetCtx(capturing, out<CUcontext>()));
  OBSERVE_BESIDE(cuStreamGetAttribute(capturing, CU_LAUNCH_ATTRIBUTE_PRIORITY, out<CUstreamAttrValue>()));
  OBSERVE_BESIDE(cuStreamIsCapturing(capturing, out<CUstreamCaptureStatus>()));
  OBSERVE_BESIDE(cuStreamQuery(capturing));
  OBSERVE_BESIDE(cuStreamSynchronize(capturing));
  OBSERVE_BESIDE_WITH(reinterpret_cast<CUfunction>(new_kernel()),
                      cuLaunchKernel(it, 1, 1, 1, 1, 1, 1, 0, capturing, nullptr, nullptr));
}

COMPAT_CASE("beside_capture/copies, sets and other work") {
  CUcontext context = start();
  CUstream stream = apart();
  CUfunction add = function("add");
  CUdeviceptr word = zeroed(8);
  CUdeviceptr shared = managed();
  CUdeviceptr next_word = word + 4;
  void* host = pinned(4);
  unsigned plain = 0;
  size_t size = 4;
  size_t first = 0;
  CUmemLocation place = device_0;
  CUmemcpyAttributes in_order{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  OBSERVE_BESIDE(cuMemcpyHtoD(word, &plain, 4));
  OBSERVE_BESIDE(cuMemcpyHtoD(word, &plain, 0));
  OBSERVE_BESIDE(cuMemcpyDtoH(&plain, word, 4));
  OBSERVE_BESIDE(cuMemcpyDtoH(host, word, 4));
  OBSERVE_BESIDE(cuMemcpyDtoD(word, next_word, 4));
  OBSERVE_BESIDE(cuMemcpy(address(host), address(&plain), 4));
  OBSERVE_BESIDE(cuMemcpyPeer(word, context, next_word, context, 4));
  OBSERVE_BESIDE(cuMemsetD8(word, 0, 4));
  OBSERVE_BESIDE(cuMemsetD8(address(host), 0, 4));
  OBSERVE_BESIDE(launch(add, word, 1));
  OBSERVE_BESIDE(launch(add, word, 1, stream));
  OBSERVE_BESIDE(cuMemcpyHtoDAsync(word, &plain, 4, stream));
  OBSERVE_BESIDE(cuMemcpyHtoDAsync(word, host, 4, stream));
  OBSERVE_BESIDE(cuMemcpyDtoHAsync(&plain, word, 4, stream));
  OBSERVE_BESIDE(cuMemcpyAsync(address(host), address(&plain), 4, stream));
  OBSERVE_BESIDE(cuMemcpyPeerAsync(word, context, next_word, context, 4, stream));
  OBSERVE_BESIDE(cuMemcpyBatchAsync(&word, &next_word, &size, 1, &in_order, &first, 1, stream));
  OBSERVE_BESIDE(cuMemsetD8Async(word, 0, 4, stream));
  OBSERVE_BESIDE(cuStreamWriteValue32(stream, word, 0, 0));
  OBSERVE_BESIDE(cuStreamAttachMemAsync(stream, shared, 0, CU_MEM_ATTACH_GLOBAL));
  OBSERVE_BESIDE(cuMemPrefetchAsync(shared, 4, device_0, 0, stream));
  OBSERVE_BESIDE(cuMemPrefetchBatchAsync(&shared, &size, 1, &place, &first, 1, 0, stream));
  OBSERVE_BESIDE(cuMemDiscardBatchAsync(&shared, &size, 1, 0, stream));
}

COMPAT_CASE("beside_capture/graphs") {
  start();
  CUstream stream = apart();
  CUgraph graph = graph_with_set();
  CUgraphExec exec = instantiate(graph);
  auto* node = made_by<CUgraphNode>([&](auto* made) {
    size_t count = 1;
    return cuGraphGetNodes(graph, made, &count);
  });
  const CUDA_MEMSET_NODE_PARAMS set{zeroed(), 0, 2, 4, 1, 1};
  CUDA_MEM_ALLOC_NODE_PARAMS allocation{.poolProps = pool_kind, .bytesize = 4};
  cuuint64_t figure = 0;
  OBSERVE_BESIDE(cuGraphCreate(out<CUgraph>(), 0));
  OBSERVE_BESIDE(cuGraphClone(out<CUgraph>(), graph));
  OBSERVE_BESIDE_WITH(graph_with_set(), cuGraphDestroy(it));
  OBSERVE_BESIDE_WITH(new_graph(), cuGraphAddMemsetNode(out<CUgraphNode>(), it, nullptr, 0, &set, current()));
  OBSERVE_BESIDE_WITH(new_graph(), cuGraphAddMemAllocNode(out<CUgraphNode>(), it, nullptr, 0, &allocation));
  OBSERVE_BESIDE_WITH(new_graph(), cuGraphAddChildGraphNode(out<CUgraphNode>(), it, nullptr, 0, graph));
  OBSERVE_BESIDE_WITH(new_graph(),
                      cuGraphConditionalHandleCreate(out<CUgraphConditionalHandle>(), it, current(), 0, 0));
  OBSERVE_BESIDE_WITH((CUDA_KERNEL_NODE_PARAMS{.gridDimX = 1,
                                               .gridDimY = 1,
                                               .gridDimZ = 1,
                                               .blockDimX = 1,
                                               .blockDimY = 1,
                                               .blockDimZ = 1,
                                               .kern = new_kernel()}),
                      cuGraphAddKernelNode(out<CUgraphNode>(), new_graph(), nullptr, 0, &it));
  OBSERVE_BESIDE(cuGraphDebugDotPrint(graph, "/dev/null", 0));
  OBSERVE_BESIDE(cuGraphInstantiate(out<CUgraphExec>(), graph, 0));
  OBSERVE_BESIDE_WITH(CUDA_GRAPH_INSTANTIATE_PARAMS{},
                      cuGraphInstantiateWithParams(out<CUgraphExec>(), graph, &it));
  OBSERVE_BESIDE_WITH(instantiate(graph), cuGraphUpload(it, stream));
  OBSERVE_BESIDE_WITH(instantiate(graph), cuGraphLaunch(it, stream));
  OBSERVE_BESIDE_WITH(instantiate(graph), cuGraphExecDestroy(it));
  OBSERVE_BESIDE(cuGraphExecUpdate(exec, graph, out<CUgraphExecUpdateResultInfo>()));
  OBSERVE_BESIDE(cuGraphExecMemsetNodeSetParams(exec, node, &set, current()));
  OBSERVE_BESIDE(cuGraphNodeSetEnabled(exec, node, 1));
  OBSERVE_BESIDE(cuDeviceGraphMemTrim(0));
  OBSERVE_BESIDE(cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT, &figure));
  figure = 0;
  OBSERVE_BESIDE(cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, &figure));
  OBSERVE_BESIDE(
      cuUserObjectCreate(out<CUuserObject>(), nullptr, do_nothing, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  OBSERVE_BESIDE_WITH(new_user_object(), cuUserObjectRelease(it, 1));
}

COMPAT_CASE("beside_capture/the current context and its device") {
  CUcontext context = start();
  CUevent event = finished_event();
  OBSERVE_BESIDE(cuInit(0));
  OBSERVE_BESIDE(cuDeviceGetAttribute(out<int>(), CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 0));
  OBSERVE_BESIDE(cuDeviceTotalMem(out<size_t>(), 0));
  OBSERVE_BESIDE(cuDevicePrimaryCtxGetState(0, out<unsigned>(), out<int>()));
  OBSERVE_BESIDE(cuDevicePrimaryCtxRetain(out<CUcontext>(), 0));
  OBSERVE_BESIDE(cuDevicePrimaryCtxRelease(0));
  OBSERVE_BESIDE(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  OBSERVE_BESIDE(cuCtxSetFlags(CU_CTX_SCHED_YIELD));
  OBSERVE_BESIDE(cuCtxGetFlags(out<unsigned>()));
  OBSERVE_BESIDE(cuCtxGetId(nullptr, out<unsigned long long>()));
  OBSERVE_BESIDE(cuCtxGetDevice(out<CUdevice>()));
  OBSERVE_BESIDE(cuCtxGetApiVersion(context, out<unsigned>()));
  OBSERVE_BESIDE((cuCtxPushCurrent(context), cuCtxPopCurrent(nullptr)));
  OBSERVE_BESIDE(cuCtxSynchronize());
  OBSERVE_BESIDE_WITH(new_event(), cuCtxRecordEvent(context, it));
  OBSERVE_BESIDE(cuCtxWaitEvent(context, event));
  OBSERVE_BESIDE(cuCtxGetLimit(out<size_t>(), CU_LIMIT_STACK_SIZE));
  OBSERVE_BESIDE(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
  OBSERVE_BESIDE(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 16 * mib));
  OBSERVE_BESIDE(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 2 * mib));
  OBSERVE_BESIDE(cuCtxSetLimit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 64));
  OBSERVE_BESIDE(cuCtxGetCacheConfig(out<CUfunc_cache>()));
  OBSERVE_BESIDE(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
  OBSERVE_BESIDE(cuDeviceCanAccessPeer(out<int>(), 0, 0));
  OBSERVE_BESIDE(cuDeviceGetName(out<char>(), 8, 0));
  OBSERVE_BESIDE(cuModuleGetLoadingMode(out<CUmoduleLoadingMode>()));
  OBSERVE_BESIDE(cuCtxGetStreamPriorityRange(out<int>(), out<int>()));
  OBSERVE_BESIDE(cuCtxResetPersistingL2Cache());
  OBSERVE_BESIDE(cuFlushGPUDirectRDMAWrites(CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX,
                                            CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER));
  OBSERVE_BESIDE(cuProfilerStart());
  OBSERVE_BESIDE(cuProfilerStop());
}

COMPAT_CASE("beside_capture/another context") {
  start();
  CUcontext other = other_context();
  const auto in_other = [&](const Call& call) {
    PREPARE(cuCtxPushCurrent(other));
    const CUresult result = call();
    PREPARE(cuCtxPopCurrent(nullptr));
    return result;
  };
  const auto create_and_leave = [] {
    const CUresult result = cuCtxCreate(out<CUcontext>(), nullptr, 0, 0);
    if (result == CUDA_SUCCESS) PREPARE(cuCtxPopCurrent(nullptr));
    return result;
  };
  OBSERVE_BESIDE(in_other(cuCtxSynchronize));
  OBSERVE_BESIDE(in_other([] { return cuMemAlloc(out<CUdeviceptr>(), 4); }));
  OBSERVE_BESIDE(in_other([] { return cuStreamSynchronize(nullptr); }));
  OBSERVE_BESIDE(cuCtxEnablePeerAccess(other, 0));
  OBSERVE_BESIDE(cuCtxDisablePeerAccess(other));
  OBSERVE_BESIDE(create_and_leave());
}

COMPAT_CASE("beside_capture/destroying another context") {
  start();
  OBSERVE_BESIDE_WITH(other_context(), cuCtxDestroy(it));
}

COMPAT_CASE("beside_capture/the primary context, from another") {
  PREPARE(cuInit(0));
  new_context();
  const auto inactive = [] {
    PREPARE(cuDevicePrimaryCtxReset(0));
    return CUdevice{0};
  };
  OBSERVE_BESIDE_WITH(inactive(), cuDevicePrimaryCtxRetain(out<CUcontext>(), it));
}

COMPAT_CASE("beside_capture/the end of the primary context, from another") {
  PREPARE(cuInit(0));
  new_context();
  const auto retained = [] {
    PREPARE(cuDevicePrimaryCtxRetain(out<CUcontext>(), 0));
    return CUdevice{0};
  };
  OBSERVE_BESIDE_WITH(retained(), cuDevicePrimaryCtxRelease(it));
  OBSERVE_BESIDE_WITH(retained(), cuDevicePrimaryCtxReset(it));
}
