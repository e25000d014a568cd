// Which work a release waits for, and which contexts' work a copy is ordered with.
#include <functional>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

COMPAT_CASE("stream/releases that wait for the context's work, and those that do not") {
  start();
  constexpr CUDA_ARRAY3D_DESCRIPTOR shape{8, 8, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};
  CUstream busy = new_stream(CU_STREAM_NON_BLOCKING);
  CUarray array = new_array(shape);
  CUmipmappedArray mipmap = nullptr;
  CUarray level = nullptr;
  CUtexObject texture = 0;
  CUsurfObject surface = 0;
  CUmodule module = load_module();
  CUlibrary library = nullptr;
  CUlibrary unused_library = nullptr;
  CUmodule its_module = nullptr;
  const CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_ARRAY, {.array = {array}}};
  const CUDA_TEXTURE_DESC sampling{};
  PREPARE(cuMipmappedArrayCreate(&mipmap, &shape, 2));
  PREPARE(cuMipmappedArrayGetLevel(&level, mipmap, 1));
  PREPARE(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  PREPARE(cuSurfObjectCreate(&surface, &resource));
  for (CUlibrary* made : {&library, &unused_library})
    PREPARE(cuLibraryLoadData(made, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  PREPARE(cuLibraryGetModule(&its_module, library));
  OBSERVE_WAIT(busy, cuTexObjectDestroy(texture));
  OBSERVE_WAIT(busy, cuSurfObjectDestroy(surface));
  OBSERVE_WAIT(busy, cuArrayDestroy(array));
  OBSERVE_WAIT(busy, cuArrayDestroy(level));
  OBSERVE_WAIT(busy, cuMipmappedArrayDestroy(mipmap));
  OBSERVE_WAIT(busy, cuModuleUnload(module));
  OBSERVE_WAIT(busy, cuLibraryUnload(unused_library));
  OBSERVE_WAIT(busy, cuLibraryUnload(library));
}

COMPAT_CASE("copy/the order of a copy that touches another context's memory") {
  CUcontext here = start();
  const CUdeviceptr near = zeroed();
  CUstream stream = new_stream();
  CUcontext there = new_context();
  const CUdeviceptr far = zeroed(8);
  CUstream their_stream = new_stream();
  CUstream their_non_blocking = new_stream(CU_STREAM_NON_BLOCKING);
  CUarray their_array = new_array({4, 0, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1});
  CUdeviceptr their_managed = 0;
  CUdeviceptr their_pooled = 0;
  PREPARE(cuMemAllocManaged(&their_managed, 4, CU_MEM_ATTACH_GLOBAL));
  PREPARE(cuMemAllocAsync(&their_pooled, 4, nullptr));
  PREPARE(cuCtxSynchronize());
  uint32_t* their_host = pinned(4);
  PREPARE(cuCtxSetCurrent(here));
  uint32_t* host = pinned(4);
  uint32_t plain = 0;
  CUstream theirs = nullptr;
  const auto stream_in = [&](CUcontext context) { return context == there ? theirs : nullptr; };
  // Whether a wait for the default stream of `second`, after the call, waits for earlier work in `first`.
  const auto ordered = [&](CUcontext first, CUcontext second, const std::function<CUresult()>& call) {
    bool passed = false;
    {
      PREPARE(cuCtxSetCurrent(first));
      const Gate gate{stream_in(first), std::chrono::milliseconds{200}};
      PREPARE(cuCtxSetCurrent(here));
      PREPARE(call());
      PREPARE(cuCtxSetCurrent(second));
      PREPARE(cuStreamSynchronize(stream_in(second)));
      passed = gate.passed();
    }
    for (CUcontext context : {here, there}) PREPARE(cuCtxSynchronize_v2(context));
    return passed;
  };
#define OBSERVE_ORDER(...)                                                                                \
  compat::observe(#__VA_ARGS__,                                                                           \
                  compat::words("follows", ordered(there, here, [&] { return __VA_ARGS__; }), "precedes", \
                                ordered(here, there, [&] { return __VA_ARGS__; })))
  OBSERVE_ORDER(cuMemcpy(near, far, 4));
  OBSERVE_ORDER(cuMemcpy(far, near, 4));
  OBSERVE_ORDER(cuMemcpyDtoD(far, far + 4, 4));
  OBSERVE_ORDER(cuMemcpyDtoH(host, far, 4));
  OBSERVE_ORDER(cuMemcpyHtoD(far, host, 4));
  OBSERVE_ORDER(cuMemcpyDtoH(host, near, 4));
  OBSERVE_ORDER(cuMemcpyPeer(near, here, far, there, 4));
  OBSERVE_ORDER(cuMemcpyAsync(near, far, 4, nullptr));
  OBSERVE_ORDER(cuMemcpyDtoHAsync(host, far, 4, nullptr));
  OBSERVE_ORDER(cuMemcpyPeerAsync(near, here, far, there, 4, nullptr));
  OBSERVE_ORDER(cuMemcpyPeerAsync(near, here, far, there, 4, stream));
  OBSERVE_ORDER(cuMemsetD32(far, 0, 1));
  OBSERVE_ORDER(cuMemcpyDtoH(&plain, far, 4));
  OBSERVE_ORDER(cuMemcpyHtoD(far, &plain, 4));
  OBSERVE_ORDER(cuMemcpyDtoH(their_host, near, 4));
  OBSERVE_ORDER(cuMemcpy(near, their_managed, 4));
  OBSERVE_ORDER(cuMemcpy(near, their_pooled, 4));
  OBSERVE_ORDER(cuMemcpyAtoD(near, their_array, 0, 4));
  OBSERVE_ORDER(cuMemcpyAtoH(host, their_array, 0, 4));
  OBSERVE_ORDER(cuMemcpyAsync(near, far, 4, stream));
  OBSERVE_ORDER(cuMemcpyAsync(near, far, 4, CU_STREAM_PER_THREAD));
  for (CUstream other : {their_stream, their_non_blocking}) {
    theirs = other;
    OBSERVE(theirs == their_non_blocking);
    OBSERVE_ORDER(cuMemcpy(near, far, 4));
    OBSERVE_ORDER(cuMemcpyPeer(near, here, far, there, 4));
    OBSERVE_ORDER(cuMemcpyAsync(near, far, 4, nullptr));
  }
#undef OBSERVE_ORDER
}

COMPAT_CASE("stream/an array's release reports the fault that it waited for") {
  start();
  CUarray array = new_array({8, 8, 0, CU_AD_FORMAT_FLOAT, 1});
  CUfunction add = function("add");
  const Gate gate{nullptr, std::chrono::milliseconds{200}};
  PREPARE(launch(add, 0, 1));
  OBSERVE(cuArrayDestroy(array));
}

COMPAT_CASE("stream/a module's release and the fault that it waited for") {
  start();
  CUmodule module = load_module();
  CUfunction add = function("add");
  const Gate gate{nullptr, std::chrono::milliseconds{200}};
  PREPARE(launch(add, 0, 1));
  OBSERVE(cuModuleUnload(module));
}

COMPAT_CASE("stream/a library's release and the fault that it waited for") {
  start();
  CUlibrary library = nullptr;
  CUmodule module = nullptr;
  PREPARE(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  PREPARE(cuLibraryGetModule(&module, library));
  CUfunction add = function("add");
  const Gate gate{nullptr, std::chrono::milliseconds{200}};
  PREPARE(launch(add, 0, 1));
  OBSERVE(cuLibraryUnload(library));
}
