#include "opencudart/driver/external.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "driver_layer/cpp/memory/memory.hpp"
#include "driver_layer/cpp/textures/array.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

// The driver takes over a descriptor if the import succeeds, and not otherwise. Giving it a copy leaves the
// caller with one rule.
template <typename Raw, typename Description>
Raw import_copy_of(int file, const Call<Raw*, const Description*>& call, Description description) {
  description.handle.fd = fcntl(file, F_DUPFD_CLOEXEC, 0);
  require(description.handle.fd >= 0, "file descriptor ", file, " cannot be duplicated");
  Raw raw = nullptr;
  const CUresult result = call.unchecked(&raw, &description);
  if (result != CUDA_SUCCESS) close(description.handle.fd);
  call.check(result);
  return raw;
}

template <typename Parameters>
void queue_semaphore(const Call<const CUexternalSemaphore*, const Parameters*, unsigned, CUstream>& call,
                     const Resource& semaphore, const Stream& stream, std::uint64_t value) {
  const Queue queue{stream, semaphore};
  auto* raw = semaphore.as<CUexternalSemaphore>();
  Parameters parameters{};
  parameters.params.fence.value = value;
  call(&raw, &parameters, 1, queue.raw());
}

}  // namespace

Result<ExternalMemory> ExternalMemory::import_file(const Context& context, int file, std::size_t bytes,
                                                   bool dedicated) {
  return inside(context, [&](const Resource&) {
    CUexternalMemory raw = import_copy_of(file, CU(ImportExternalMemory),
                                          {.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                                           .size = bytes,
                                           .flags = dedicated ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0U});
    return ExternalMemory{own(context, Kind::external_memory, raw, bytes)};
  });
}

Result<Memory> ExternalMemory::map_buffer(std::size_t offset, Count count) const {
  return inside(*this, [&](const Resource& it) {
    const std::size_t bytes = bytes_in(count);
    const bool size_is_known = it.bytes != 0;  // It is not, if the memory was adopted.
    require(!size_is_known || lies_within(offset, bytes, it.bytes), "a buffer of ", bytes, " bytes at ",
            offset, " does not lie within ", it.bytes);
    const CUDA_EXTERNAL_MEMORY_BUFFER_DESC description{.offset = offset, .size = bytes};
    return own_memory(*this, Kind::device_memory,
                      output(CU(ExternalMemoryGetMappedBuffer), raw(), &description), bytes);
  });
}

Result<Hold> ExternalMemory::map_mipmap(std::size_t offset, const ArrayShape& shape, unsigned levels) const {
  return inside(*this, [&](const Resource&) {
    const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC description{
        .offset = offset, .arrayDesc = describe(shape), .numLevels = levels};
    return own(*this, Kind::mipmap, output(CU(ExternalMemoryGetMappedMipmappedArray), raw(), &description));
  });
}

Result<ExternalSemaphore> ExternalSemaphore::import_file(const Context& context, int file, Type type) {
  return inside(context, [&](const Resource&) {
    const auto handle_type = type == Type::timeline ? CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
                                                    : CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD;
    CUexternalSemaphore raw = import_copy_of(file, CU(ImportExternalSemaphore), {.type = handle_type});
    return ExternalSemaphore{own(context, Kind::external_semaphore, raw)};
  });
}

Result<> ExternalSemaphore::signal(const Stream& stream, std::uint64_t value) const {
  return attempt([&] { queue_semaphore(CU(SignalExternalSemaphoresAsync), use(*this), stream, value); });
}

Result<> ExternalSemaphore::wait(const Stream& stream, std::uint64_t value) const {
  return attempt([&] { queue_semaphore(CU(WaitExternalSemaphoresAsync), use(*this), stream, value); });
}

}  // namespace opencudart::driver
