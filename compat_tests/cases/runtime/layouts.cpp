// Structures whose size differs between releases, or from the driver's. Each is put where a byte too many
// would fault, with rubbish in its padding.
#include <sys/mman.h>

#include <cstring>

#include "compat_tests/cases/runtime/support/shared_memory.hpp"

using namespace compat;

namespace {

// A zeroed T that ends where accessible memory does.
template <typename T>
T* at_the_edge() {
  constexpr size_t page = 4096;
  auto* pages =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  PREPARE(mprotect(pages + page, page, PROT_NONE));
  return reinterpret_cast<T*>(pages + page - sizeof(T));
}

// The same, for a T whose last four bytes are padding where the driver's structure may have a reserved field.
template <typename T>
T* with_dirty_padding() {
  T* it = at_the_edge<T>();
  std::memset(reinterpret_cast<char*>(it + 1) - 4, 0x55, 4);
  return it;
}

}  // namespace

COMPAT_CASE("layout/no call goes past the end of a structure") {
  OBSERVE(cudaGetDeviceProperties(at_the_edge<cudaDeviceProp>(), 0));
  OBSERVE(cudaChooseDevice(kept<int>(), at_the_edge<cudaDeviceProp>()));
  OBSERVE(cudaFuncGetAttributes(at_the_edge<cudaFuncAttributes>(), kernels::add));
  OBSERVE(cudaPointerGetAttributes(at_the_edge<cudaPointerAttributes>(), device_ints()));

  cudaTextureObject_t texture = 0;
  auto* resource = at_the_edge<cudaResourceDesc>();
  auto* view = at_the_edge<cudaResourceViewDesc>();
  *resource = resource_of(an_array({8, 4, 0}));
  *view = {cudaResViewFormatUnsignedInt1, 8, 4};
  OBSERVE(cudaCreateTextureObject(&texture, resource, at_the_edge<cudaTextureDesc>(), view));
  *view = {};
  OBSERVE(cudaGetTextureObjectResourceViewDesc(view, texture));
  OBSERVE(words(view->format, view->width, view->height, view->lastLayer));
  OBSERVE(cudaGetTextureObjectResourceDesc(resource, texture));
  OBSERVE(cudaGetTextureObjectTextureDesc(at_the_edge<cudaTextureDesc>(), texture));
}

COMPAT_CASE("layout/external descriptions are read up to their last field", NEEDS_GPU) {
  const ExportedMemory exported;
  cudaExternalMemory_t memory = nullptr;
  auto* handle = with_dirty_padding<cudaExternalMemoryHandleDesc>();
  handle->type = exported.description.type;
  handle->handle = exported.description.handle;
  handle->size = exported.description.size;
  OBSERVE(cudaImportExternalMemory(&memory, handle));
  auto* buffer = with_dirty_padding<cudaExternalMemoryBufferDesc>();
  buffer->size = 4096;
  OBSERVE(cudaExternalMemoryGetMappedBuffer(kept<void*>(), memory, buffer));
  buffer->flags = 1;
  OBSERVE(cudaExternalMemoryGetMappedBuffer(kept<void*>(), memory, buffer));
  auto* semaphore = with_dirty_padding<cudaExternalSemaphoreHandleDesc>();
  semaphore->type = cudaExternalSemaphoreHandleTypeOpaqueFd;
  semaphore->handle.fd = -1;
  OBSERVE(cudaImportExternalSemaphore(kept<cudaExternalSemaphore_t>(), semaphore));
}
