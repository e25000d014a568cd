// Several devices. Nothing here is recorded: these cases follow the manual.
#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

COMPAT_CASE("peer/a kernel reaches another device's memory only while peer access is on", NEEDS_TWO_DEVICES) {
  CUcontext owner = start(1);
  const CUdeviceptr remote = zeroed();
  CUcontext user = start(0);
  CUfunction add = function("add");
  int possible = 0;
  REQUIRE(cuDeviceCanAccessPeer(&possible, 0, 1) == CUDA_SUCCESS);
  REQUIRE(possible == 1);
  CHECK(cuCtxDisablePeerAccess(owner) == CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  CHECK(cuCtxEnablePeerAccess(owner, 0) == CUDA_SUCCESS);
  CHECK(cuCtxEnablePeerAccess(owner, 0) == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  CHECK(launch(add, remote, 3) == CUDA_SUCCESS);
  CHECK(word_at(remote) == 3);

  PREPARE(cuCtxPushCurrent(owner));
  CHECK(cuCtxDisablePeerAccess(user) == CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  const CUdeviceptr later = zeroed();
  PREPARE(cuCtxPopCurrent(nullptr));
  CHECK(launch(add, later, 4) == CUDA_SUCCESS);
  CHECK(word_at(later) == 4);

  CHECK(cuCtxDisablePeerAccess(owner) == CUDA_SUCCESS);
  CHECK(launch(add, remote, 3) == CUDA_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
  PREPARE(cuCtxSetCurrent(owner));
  CHECK(word_at(remote) == 3);
}

COMPAT_CASE("peer/copies and events cross devices without peer access", NEEDS_TWO_DEVICES) {
  CUcontext second = start(1);
  const CUdeviceptr there = zeroed();
  CUstream their_stream = new_stream();
  CUcontext first = start(0);
  const CUdeviceptr here = zeroed();
  CUstream our_stream = new_stream();
  CUevent filled = new_event();
  int ordinal = 0;
  CHECK(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, there) == CUDA_SUCCESS);
  CHECK(ordinal == 1);
  CHECK(cuEventRecord(filled, their_stream) == CUDA_ERROR_INVALID_HANDLE);
  {
    const Gate gate{our_stream};
    CHECK(cuMemsetD32Async(here, 9, 1, our_stream) == CUDA_SUCCESS);
    CHECK(cuEventRecord(filled, our_stream) == CUDA_SUCCESS);
    CHECK(cuStreamWaitEvent(their_stream, filled, 0) == CUDA_SUCCESS);
    CHECK(cuMemcpyPeerAsync(there, second, here, first, 4, their_stream) == CUDA_SUCCESS);
    CHECK(cuStreamQuery(their_stream) == CUDA_ERROR_NOT_READY);
  }
  CHECK(cuStreamSynchronize(their_stream) == CUDA_SUCCESS);
  CHECK(word_at(there) == 9);

  // A synchronous peer copy is ordered with the work of both contexts.
  {
    const Gate gate{their_stream};
    CHECK(cuMemsetD32Async(there, 5, 1, their_stream) == CUDA_SUCCESS);
    CHECK(cuMemcpyPeer(here, first, there, second, 4) == CUDA_SUCCESS);
    CHECK(cuStreamQuery(nullptr) == CUDA_ERROR_NOT_READY);
  }
  CHECK(word_at(here) == 5);
}

COMPAT_CASE("peer/pool memory follows the pool's access list, not peer access", NEEDS_TWO_DEVICES) {
  CUcontext owner = start(1);
  CUmemoryPool pool = nullptr;
  CUdeviceptr remote = 0;
  PREPARE(cuDeviceGetDefaultMemPool(&pool, 1));
  PREPARE(cuMemAllocAsync(&remote, 4, nullptr));
  PREPARE(cuMemsetD32(remote, 1, 1));
  PREPARE(cuCtxSynchronize());
  start(0);
  CUfunction add = function("add");
  CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CHECK(cuDeviceSetMemPool(0, pool) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemPoolSetAccess(pool, &access, 1) == CUDA_SUCCESS);
  CHECK(launch(add, remote, 2) == CUDA_SUCCESS);
  CHECK(word_at(remote) == 3);

  access.flags = CU_MEM_ACCESS_FLAGS_PROT_NONE;
  CHECK(cuMemPoolSetAccess(pool, &access, 1) == CUDA_SUCCESS);
  CHECK(cuCtxEnablePeerAccess(owner, 0) == CUDA_SUCCESS);
  CHECK(launch(add, remote, 2) == CUDA_SUCCESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
}
