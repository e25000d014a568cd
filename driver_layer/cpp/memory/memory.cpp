#include "driver_layer/cpp/memory/memory.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace opencudart::driver {
namespace detail {
namespace {

// `word` has 1, 2 or 4 bytes.
void set_words(CUdeviceptr address, std::span<const std::byte> word, std::size_t count, CUstream stream) {
  std::uint32_t value = 0;
  std::memcpy(&value, word.data(), word.size());
  switch (word.size()) {
    case 1: return CU(MemsetD8Async)(address, value, count, stream);
    case 2: return CU(MemsetD16Async)(address, value, count, stream);
    default: return CU(MemsetD32Async)(address, value, count, stream);
  }
}

// The driver sets words of at most four bytes. A longer pattern is written once, and then doubled by copies.
void set_pattern(CUdeviceptr address, std::size_t bytes, std::span<const std::byte> pattern,
                 CUstream stream) {
  const std::size_t word = std::gcd(std::gcd(pattern.size(), std::size_t{4}), address);
  if (std::ranges::equal(pattern.subspan(word), pattern.first(pattern.size() - word))) {
    return set_words(address, pattern.first(word), bytes / word, stream);
  }
  for (std::size_t at = 0; at < pattern.size(); at += word) {
    set_words(address + at, pattern.subspan(at, word), 1, stream);
  }
  for (std::size_t done = pattern.size(); done < bytes; done *= 2) {
    CU(MemcpyAsync)(address + done, address, std::min(done, bytes - done), stream);
  }
}

}  // namespace

CUdeviceptr Memory::give_up_address() {
  give_up();
  bytes_ = 0;
  return std::exchange(address_, 0);
}

Result<Memory> allocate(const Context& context, Count count) {
  return inside(context, [&](const Resource&) {
    const std::size_t bytes = bytes_in(count);
    if (bytes == 0) return no_memory(context);
    CUdeviceptr address = 0;
    const auto call = CU(MemAlloc);
    call.check(call.unchecked(&address, bytes), {bytes, " bytes were asked for"});
    return own_memory(context, Kind::device_memory, address, bytes);
  });
}

Result<Memory> allocate(const Stream& stream, Count count, const MemoryPool* pool) {
  return inside(stream, [&](const Resource& it) {
    const std::size_t bytes = bytes_in(count);
    if (bytes == 0) return no_memory(stream);
    const bool is_captured = *stream.is_capturing();
    const CUdeviceptr address = pool != nullptr ? output(CU(MemAllocFromPoolAsync), bytes,
                                                         use(*pool, &it).as<CUmemoryPool>(), stream.raw())
                                                : output(CU(MemAllocAsync), bytes, stream.raw());
    Memory memory = own_memory(stream, Kind::pool_memory, address, bytes);
    hold_of(memory)->belongs_to_graph = is_captured;
    if (pool != nullptr) hold_of(memory)->parents.push_back(hold_of(*pool));
    return memory;
  });
}

Result<Memory> wrap(const Context& context, Kind kind, const void* data, Count count) {
  return attempt([&] {
    use(context);
    require(data != nullptr || count.elements == 0, "the pointer is null");
    if (data == nullptr) return no_memory(context);
    return own_memory(context, kind, reinterpret_cast<CUdeviceptr>(data), bytes_in(count));
  });
}

Result<Memory> slice(const Memory& memory, std::size_t first, Count count) {
  return attempt([&] {
    const std::size_t size = memory.size_bytes() / count.element_size;
    require(lies_within(first, count.elements, size), "a slice of ", count.elements, " elements from ", first,
            " does not lie within ", size);
    return Memory{hold_of(memory), memory.raw() + first * count.element_size, bytes_in(count)};
  });
}

Result<Memory> reinterpret(const Memory& memory, std::size_t element_size, std::size_t alignment) {
  return attempt([&] {
    require(memory.size_bytes() % element_size == 0, memory.size_bytes(),
            " bytes are not a whole number of elements of ", element_size);
    require(memory.raw() % alignment == 0, "the address is not a multiple of ", alignment);
    return memory;
  });
}

void check_copy(Side to, Side from, std::size_t element_size) {
  require(to.bytes == from.bytes, "cannot copy ", from.bytes / element_size, " elements to ",
          to.bytes / element_size);
  require(std::max(to.address, from.address) - std::min(to.address, from.address) >= to.bytes,
          "the source and the destination overlap");
}

Result<> copy(Side to, Side from, std::size_t element_size, StreamRef stream) {
  return attempt([&] {
    const Resource& subject = use(to.hold != nullptr ? *to.hold : *from.hold);
    const Resource& source = from.hold != nullptr ? use(*from.hold, &subject) : subject;
    check_copy(to, from, element_size);
    const Queue queue{stream, subject};
    if (to.bytes == 0) return;
    queue.follow(source);
    CU(MemcpyAsync)(to.address, from.address, to.bytes, queue.raw());
    queue.finish();
  });
}

Result<> fill(const Memory& memory, std::span<const std::byte> value, StreamRef stream) {
  return attempt([&] {
    const Queue queue{stream, use(memory)};
    if (memory.empty()) return;
    set_pattern(memory.raw(), memory.size_bytes(), value, queue.raw());
    queue.finish();
  });
}

}  // namespace detail

Result<PointerInfo> pointer_info(const void* pointer) {
  return detail::attempt([&] {
    PointerInfo info;
    unsigned type = 0;
    unsigned is_managed = 0;
    int ordinal = 0;
    std::array keys{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT,
                    CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                    CU_POINTER_ATTRIBUTE_HOST_POINTER,   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                    CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, keys.size()> values{&type,         &is_managed,      &ordinal,
                                          &info.context, &info.pool,       &info.on_device,
                                          &info.on_host, &info.allocation, &info.allocation_bytes};
    const auto ask = [&] {
      CU(PointerGetAttributes)(keys.size(), keys.data(), values.data(),
                               reinterpret_cast<CUdeviceptr>(pointer));
    };
    ask();
    if (type == 0) return PointerInfo{};

    // The driver gives the device's address as the current context sees it.
    if (type != CU_MEMORYTYPE_HOST) {
      info.on_device = const_cast<void*>(pointer);
    } else {
      const detail::Current owner{info.context};
      ask();
    }
    info.kind = type == CU_MEMORYTYPE_HOST ? PointerInfo::Kind::pinned : PointerInfo::Kind::device;
    if (is_managed != 0) info.kind = PointerInfo::Kind::managed;
    if (ordinal >= 0) info.device = *Device::at(ordinal);
    return info;
  });
}

}  // namespace opencudart::driver
