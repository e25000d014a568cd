// Memory and events shared with another process or another API, and arrays that only a GPU has.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cstring>

#include "compat_tests/cases/runtime/support/shared_memory.hpp"

using namespace compat;

namespace {

// Sends a value, and a file descriptor with it, over a local socket pair.
template <typename T>
class SharedHandles {
 public:
  T value{};
  int file = STDIN_FILENO;

  void send(int socket) {
    msghdr message = envelope();
    const cmsghdr header{CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(control_.data(), &header, sizeof header);
    std::memcpy(&control_[CMSG_LEN(0)], &file, sizeof file);
    PREPARE(sendmsg(socket, &message, 0) < 0);
  }

  void receive(int socket) {
    msghdr message = envelope();
    PREPARE(recvmsg(socket, &message, 0) <= 0);
    std::memcpy(&file, &control_[CMSG_LEN(0)], sizeof file);
  }

 private:
  msghdr envelope() {
    bytes_ = {&value, sizeof value};
    return {.msg_iov = &bytes_,
            .msg_iovlen = 1,
            .msg_control = control_.data(),
            .msg_controllen = control_.size()};
  }

  iovec bytes_{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
};

// Forks before CUDA starts. The child waits for what `offer` fills in, and has ended when this returns.
template <typename T>
void share(const std::function<void(SharedHandles<T>&)>& offer,
           const std::function<void(SharedHandles<T>&)>& accept) {
  std::array<int, 2> sockets{};
  PREPARE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets.data()));
  SharedHandles<T> parcel;
  if (fork() == 0) {
    close(sockets[0]);
    parcel.receive(sockets[1]);
    accept(parcel);
    std::_Exit(0);
  }
  offer(parcel);
  parcel.send(sockets[0]);
  int status = 0;
  wait(&status);
  OBSERVE(status);
}

}  // namespace

COMPAT_CASE("sharing/another process writes to our memory and signals our event") {
  using Handles = std::pair<cudaIpcMemHandle_t, cudaIpcEventHandle_t>;
  int* values = nullptr;
  cudaEvent_t event = nullptr;
  share<Handles>(
      [&](auto& parcel) {
        values = device_ints();
        event = an_event(cudaEventInterprocess | cudaEventDisableTiming);
        OBSERVE(cudaIpcGetEventHandle(&parcel.value.second, an_event()));
        OBSERVE(cudaIpcGetMemHandle(&parcel.value.first, pinned_ints()));
        OBSERVE(cudaIpcGetMemHandle(&parcel.value.first, values));
        OBSERVE(cudaIpcGetEventHandle(&parcel.value.second, event));
        OBSERVE(cudaIpcOpenMemHandle(kept<void*>(), parcel.value.first, cudaIpcMemLazyEnablePeerAccess));
      },
      [&](auto& parcel) {
        void* memory = nullptr;
        PREPARE(cudaFree(nullptr));
        OBSERVE(cudaIpcOpenMemHandle(&memory, parcel.value.first, cudaIpcMemLazyEnablePeerAccess));
        OBSERVE(cudaIpcOpenEventHandle(&event, parcel.value.second));
        kernels::launch_add(static_cast<int*>(memory), 2, 40);
        OBSERVE(cudaEventRecord(event, nullptr));
        OBSERVE(cudaDeviceSynchronize());
        OBSERVE(cudaIpcCloseMemHandle(memory));
        OBSERVE(cudaIpcCloseMemHandle(memory));
      });
  OBSERVE(cudaEventSynchronize(event));
  OBSERVE(contents(values, 3));
}

COMPAT_CASE("sharing/another process imports a pool and writes to memory from it") {
  constexpr auto as_file = cudaMemHandleTypePosixFileDescriptor;
  void* memory = nullptr;
  share<cudaMemPoolPtrExportData>(
      [&](auto& parcel) {
        cudaMemPool_t pool = a_pool(as_file);
        OBSERVE(cudaMemPoolExportToShareableHandle(&parcel.file, pool, as_file, 0));
        PREPARE(cudaMallocFromPoolAsync(&memory, 64, pool, nullptr));
        PREPARE(cudaMemset(memory, 0, 64));
        PREPARE(cudaDeviceSynchronize());
        OBSERVE(cudaMemPoolExportPointer(&parcel.value, memory));
      },
      [&](auto& parcel) {
        cudaMemPool_t pool = nullptr;
        OBSERVE(cudaMemPoolImportFromShareableHandle(
            &pool, reinterpret_cast<void*>(static_cast<intptr_t>(parcel.file)), as_file, 0));
        OBSERVE(cudaMemPoolImportPointer(&memory, pool, &parcel.value));
        kernels::launch_add(static_cast<int*>(memory), 2, 40);
        OBSERVE(cudaDeviceSynchronize());
        OBSERVE(cudaFree(memory));
      });
  OBSERVE(contents(memory, 3));
}

COMPAT_CASE("sharing/external memory maps as a buffer and as a mipmapped array", NEEDS_GPU) {
  const ExportedMemory exported;
  cudaExternalMemory_t memory = nullptr;
  void* buffer = nullptr;
  PREPARE(cudaMemset(exported.values, 0, ExportedMemory::size));
  OBSERVE(cudaImportExternalMemory(&memory, &exported.description));
  OBSERVE(cudaExternalMemoryGetMappedBuffer(&buffer, memory, kept(cudaExternalMemoryBufferDesc{4096, 4096})));
  if (buffer != nullptr) kernels::launch_add(static_cast<int*>(buffer), 2, 6);
  OBSERVE(contents(exported.values + 1023, 4));

  cudaMipmappedArray_t mipmap = nullptr;
  cudaArray_t level = nullptr;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  unsigned flags = 0;
  const cudaExternalMemoryMipmappedArrayDesc shape{
      0, {16, 16, 0, 0, cudaChannelFormatKindUnsigned}, {16, 8, 0}, cudaArraySurfaceLoadStore, 2};
  OBSERVE(cudaExternalMemoryGetMappedMipmappedArray(&mipmap, memory, &shape));
  OBSERVE(cudaGetMipmappedArrayLevel(&level, mipmap, 1));
  OBSERVE(cudaArrayGetInfo(&format, &extent, &flags, level));
  OBSERVE(words(format, extent, flags));
  OBSERVE(cudaFreeMipmappedArray(mipmap));
  OBSERVE(cudaFree(buffer));
  OBSERVE(cudaDestroyExternalMemory(memory));
}

COMPAT_CASE("sharing/sparse, deferred and planar arrays tell their layout") {
  cudaArraySparseProperties sparse{};
  cudaArrayMemoryRequirements needs{};
  OBSERVE(cudaArrayGetSparseProperties(&sparse, an_array({512, 512, 0}, int_channel, cudaArraySparse)));
  OBSERVE(sizeof(int) * sparse.tileExtent.width * sparse.tileExtent.height);
  OBSERVE(cudaMipmappedArrayGetSparseProperties(&sparse, a_mipmap(cudaArraySparse)));
  OBSERVE(sparse.miptailSize > 0);
  OBSERVE(cudaArrayGetSparseProperties(&sparse, an_array()));
  OBSERVE(cudaArrayGetMemoryRequirements(&needs,
                                         an_array({512, 512, 0}, int_channel, cudaArrayDeferredMapping), 0));
  OBSERVE(needs.size >= (1 << 20));
  OBSERVE(cudaMipmappedArrayGetMemoryRequirements(&needs, a_mipmap(cudaArrayDeferredMapping), 0));
  OBSERVE(needs.size > 0 && needs.size % needs.alignment == 0);
  OBSERVE(cudaArrayGetMemoryRequirements(&needs, an_array(), 0));

  for (const unsigned flags : {0, 2, 0x100, 0x102}) {
    cudaArray_t array = nullptr;
    cudaArray_t plane = nullptr;
    cudaChannelFormatDesc format{8, 8, 8, 0, cudaChannelFormatKindNV12};
    cudaExtent extent{256, 128, 0};
    observe(words("NV12 with flags", flags), cudaMalloc3DArray(&array, &format, extent, flags));
    if (array == nullptr) continue;
    OBSERVE(cudaArrayGetPlane(&plane, array, 1));
    OBSERVE(cudaArrayGetInfo(&format, &extent, nullptr, plane));
    OBSERVE(words(format, extent));
  }
}

COMPAT_CASE("sharing/notifications are registered and withdrawn, and remote writes flushed") {
  cudaAsyncCallbackHandle_t handle = nullptr;
  OBSERVE(cudaDeviceRegisterAsyncNotification(0, [](auto*, void*, auto) {}, nullptr, &handle));
  OBSERVE(handle != nullptr);
  OBSERVE(cudaDeviceFlushGPUDirectRDMAWrites(cudaFlushGPUDirectRDMAWritesTargetCurrentDevice,
                                             cudaFlushGPUDirectRDMAWritesToOwner));
  OBSERVE(cudaDeviceUnregisterAsyncNotification(0, handle));
}
