// Checks each operand of a copy or a set against its allocation or array, and moves the bytes.
#include "cpu_driver/memory/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "cpu_driver/checkers/transfers.hpp"
#include "cpu_driver/textures/array.hpp"

namespace opencudart::cpu {
namespace {

// NVIDIA's driver returns early from a pageable copy of up to this size.
constexpr std::size_t largest_staged_copy = std::size_t{2} << 20;
constexpr std::size_t most_staged_bytes = std::size_t{64} << 20;
std::atomic<std::size_t> staged_bytes{0};

// One side of a CUDA_MEMCPY3D.
struct Side {
  CUmemorytype type;
  Address address;
  CUarray array;
  CUoffset3D offset;
  std::size_t pitch;
  std::size_t height;
};

OperandMemory residence_of(const Allocation& allocation) {
  if (allocation.is_managed()) return OperandMemory::managed;
  return allocation.is_host_accessible() ? OperandMemory::pinned : OperandMemory::device;
}

Operand linear_operand(Address address, std::size_t span, bool may_be_pageable) {
  const auto allocation = may_be_pageable ? find_memory(address) : memory_at(address);
  if (!allocation) {
    require(address != 0, "an operand is null");
    require(!is_device_address(address), "{:#x} is a device address, but in no allocation", address);
    checked_sum(address, span);
    return {.bytes = as_pointer(address)};
  }
  require_within(*allocation, address, span);
  require(allocation->kind != MemoryKind::mapped || allocation->readers != 0,
          "no device has access to the mapping");
  return {.bytes = allocation->bytes_at(address),
          .residence = residence_of(*allocation),
          .device = allocation->device,
          .owner = residence_of(*allocation) == OperandMemory::pinned ? 0 : allocation->owner,
          .is_pooled = allocation->kind == MemoryKind::pool,
          .wants_synchrony = synchronous_operations(*allocation).value_or(false),
          .address = address};
}

Operand part_of_array(const Side& side, const CUextent3D& extent) {
  const auto array = array_operand(side.array);
  const TexelGrid& grid = array->storage->grid();
  const auto fits = [](std::size_t offset, std::size_t length, std::size_t limit) {
    return offset <= limit && length <= limit - offset;
  };
  require(fits(side.offset.x, extent.width, grid.row_pitch) &&
              fits(side.offset.y, extent.height, grid.height) &&
              fits(side.offset.z, extent.depth, grid.depth),
          "the copy runs past an array of {} bytes x {} x {}", grid.row_pitch, grid.height, grid.depth);

  return {.bytes = grid.at(0, side.offset.y, side.offset.z) + side.offset.x,
          .row_pitch = grid.row_pitch,
          .slice_pitch = grid.row_pitch * grid.height,
          .residence = OperandMemory::array,
          .device = array->context->device,
          .owner = array->context->id,
          .keep_alive = array->storage};
}

Operand operand_for(const Side& side, const CUextent3D& extent) {
  require(side.type >= CU_MEMORYTYPE_HOST && side.type <= CU_MEMORYTYPE_UNIFIED, "no such memory type");
  if (side.type == CU_MEMORYTYPE_ARRAY) return part_of_array(side, extent);

  const std::size_t row_end = checked_sum(side.offset.x, extent.width);
  const std::size_t rows = checked_sum(side.offset.y, extent.height);
  const std::size_t slices = checked_sum(side.offset.z, extent.depth);
  const std::size_t row_pitch = side.pitch != 0 ? side.pitch : row_end;
  const std::size_t height = side.height != 0 ? side.height : rows;
  const bool is_line = extent.height == 1 && extent.depth == 1;
  require(row_end <= row_pitch && (is_line || side.pitch != 0 || side.offset.x == 0),
          "rows that end at byte {} exceed the pitch of {}", row_end, row_pitch);
  require(is_line || row_pitch <= device_limit(CU_DEVICE_ATTRIBUTE_MAX_PITCH), "a pitch of {} is too large",
          row_pitch);
  require(rows <= height && (extent.depth == 1 || side.height != 0 || side.offset.y == 0),
          "{} rows exceed the height of {}", rows, height);

  const std::size_t slice_pitch = checked_product(row_pitch, height);
  const auto position = [&](std::size_t x, std::size_t y, std::size_t z) {
    return checked_sum(checked_sum(checked_product(z, slice_pitch), checked_product(y, row_pitch)), x);
  };
  const std::size_t first = position(side.offset.x, side.offset.y, side.offset.z);
  const std::size_t end = position(row_end, rows - 1, slices - 1);
  require(side.address != 0, "an operand is null");
  // The pointer decides which allocation is meant, even if the offsets lead out of it.
  const auto meant = first != 0 ? find_memory(side.address) : std::nullopt;
  if (meant && meant->kind != MemoryKind::mapped) require_within(*meant, side.address, end);
  Operand operand =
      linear_operand(checked_sum(side.address, first), end - first, side.type != CU_MEMORYTYPE_DEVICE);
  operand.row_pitch = row_pitch;
  operand.slice_pitch = slice_pitch;
  return operand;
}

// Between such an array and device memory, a GPU takes the layers for rows, so the height of a slice is
// ignored.
bool takes_layers_for_rows(const Side& side, const Operand& other) {
  if (side.type != CU_MEMORYTYPE_ARRAY || other.residence != OperandMemory::device) return false;
  const CUDA_ARRAY3D_DESCRIPTOR& shape = array_operand(side.array)->descriptor;
  return shape.Height == 0 && (shape.Flags & CUDA_ARRAY3D_LAYERED) != 0;
}

std::size_t checked_span(const CUDA_MEMSET_NODE_PARAMS& description) {
  const auto& [address, pitch, value, element, width, height] = description;
  require(!is_empty(description), "the set is empty");
  require(element == 1 || element == 2 || element == 4, "elements have 1, 2 or 4 bytes, not {}", element);
  require(address % element == 0, "{:#x} is not aligned to {} bytes", address, element);
  const std::size_t row = checked_product(width, element);
  require(height == 1 || (row <= pitch && pitch % element == 0),
          "a pitch of {} does not suit rows of {} bytes", pitch, row);
  return checked_sum(checked_product(height - 1, pitch), row);
}

template <typename Word>
void fill_row(std::byte* row, std::size_t count, unsigned value) {
  std::fill_n(reinterpret_cast<Word*>(row), count, static_cast<Word>(value));
}

template <typename Word>
void wait_for_word(std::byte* bytes, Word value, unsigned flags, const std::atomic<bool>& halted) {
  const auto is_met = [&] {
    const Word seen = std::atomic_ref{*reinterpret_cast<Word*>(bytes)}.load();
    switch (flags & ~CU_STREAM_WAIT_VALUE_FLUSH) {
      case CU_STREAM_WAIT_VALUE_GEQ: return static_cast<std::make_signed_t<Word>>(seen - value) >= 0;
      case CU_STREAM_WAIT_VALUE_EQ: return seen == value;
      case CU_STREAM_WAIT_VALUE_AND: return (seen & value) != 0;
      default: return static_cast<Word>(~(seen | value)) != 0;
    }
  };
  // A plain store from the host or a kernel wakes nobody, so this has to poll.
  while (!is_met() && !halted) std::this_thread::sleep_for(std::chrono::microseconds{100});
}

template <typename Word>
void write_word(std::byte* bytes, Word value) {
  std::atomic_ref{*reinterpret_cast<Word*>(bytes)}.store(value);
}

std::byte* word_at(Address address, std::size_t size) {
  require(address % size == 0, "{:#x} is not aligned to {} bytes", address, size);
  return linear_operand(address, size, false).bytes;
}

std::byte* word_of(const CUstreamBatchMemOpParams& description) {
  const CUstreamBatchMemOpType type = description.operation;
  switch (type) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      require((description.waitValue.flags & CU_STREAM_WAIT_VALUE_FLUSH) == 0, CUDA_ERROR_NOT_SUPPORTED,
              "there are no remote writes to flush");
      require_flags(description.waitValue.flags, CU_STREAM_WAIT_VALUE_NOR);
      return word_at(description.waitValue.address, type == CU_STREAM_MEM_OP_WAIT_VALUE_32 ? 4 : 8);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      require_flags(description.writeValue.flags, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);
      return word_at(description.writeValue.address, type == CU_STREAM_MEM_OP_WRITE_VALUE_32 ? 4 : 8);
    case CU_STREAM_MEM_OP_BARRIER: return nullptr;
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
      refuse(CUDA_ERROR_NOT_SUPPORTED, "there are no remote writes to flush");
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such memory operation");
  }
}

}  // namespace

bool is_empty(const CUDA_MEMCPY3D& description) {
  return description.WidthInBytes == 0 || description.Height == 0 || description.Depth == 0;
}

Copy plan_copy(const CUDA_MEMCPY3D& description) {
  const CUDA_MEMCPY3D& d = description;
  require(!is_empty(d), "the copy is empty");

  const Side from{
      d.srcMemoryType, d.srcMemoryType == CU_MEMORYTYPE_HOST ? as_address(d.srcHost) : d.srcDevice,
      d.srcArray,      {d.srcXInBytes, d.srcY, d.srcZ},
      d.srcPitch,      d.srcHeight};
  const Side to{d.dstMemoryType, d.dstMemoryType == CU_MEMORYTYPE_HOST ? as_address(d.dstHost) : d.dstDevice,
                d.dstArray,      {d.dstXInBytes, d.dstY, d.dstZ},
                d.dstPitch,      d.dstHeight};
  const CUextent3D extent{d.WidthInBytes, d.Height, d.Depth};
  Copy copy{description, operand_for(from, extent), operand_for(to, extent)};
  if (takes_layers_for_rows(to, copy.from)) copy.from.slice_pitch = copy.from.row_pitch;
  if (takes_layers_for_rows(from, copy.to)) copy.to.slice_pitch = copy.to.row_pitch;
  return copy;
}

void Copy::run() const {
  for (std::size_t z = 0; z < description.Depth; ++z) {
    for (std::size_t y = 0; y < description.Height; ++y) {
      std::memmove(to.bytes + z * to.slice_pitch + y * to.row_pitch,
                   from.bytes + z * from.slice_pitch + y * from.row_pitch, description.WidthInBytes);
    }
  }
}

void Copy::check(checkers::Transfer& checks) const {
  for (std::size_t z = 0; z < description.Depth; ++z) {
    for (std::size_t y = 0; y < description.Height; ++y) {
      const auto offset = [&](const Operand& side) { return z * side.slice_pitch + y * side.row_pitch; };
      const auto address = [&](const Operand& side) {
        return side.address != 0 ? side.address + offset(side) : 0;
      };
      checks.copy(address(to), address(from), description.WidthInBytes, [&] {
        return std::memcmp(to.bytes + offset(to), from.bytes + offset(from), description.WidthInBytes) == 0;
      });
    }
  }
}

bool stage_source(Copy& copy) {
  const std::size_t size = copy.size();
  if (size > largest_staged_copy || staged_bytes + size > most_staged_bytes) return false;
  auto* bytes = new std::byte[size];
  staged_bytes += size;
  const auto release = [size](const std::byte* staged) {
    delete[] staged;
    staged_bytes -= size;
  };
  Copy staging = copy;
  staging.to = {.bytes = bytes,
                .row_pitch = copy.description.WidthInBytes,
                .slice_pitch = copy.description.WidthInBytes * copy.description.Height,
                .keep_alive = std::shared_ptr<std::byte>{bytes, release}};
  staging.run();
  copy.from = staging.to;
  return true;
}

Fill plan_fill(const CUDA_MEMSET_NODE_PARAMS& description) {
  return {description, linear_operand(description.dst, checked_span(description), false)};
}

Fill plan_captured_fill(const CUDA_MEMSET_NODE_PARAMS& description) {
  const std::size_t span = checked_span(description);
  const auto allocation = find_memory(description.dst);
  const bool strays =
      !allocation || (allocation->kind != MemoryKind::mapped && !allocation->holds(description.dst, span));
  return strays ? Fill{description} : plan_fill(description);
}

void Fill::run() const {
  const auto fill = description.elementSize == 1   ? fill_row<unsigned char>
                    : description.elementSize == 2 ? fill_row<std::uint16_t>
                                                   : fill_row<std::uint32_t>;
  for (std::size_t y = 0; y < description.height; ++y)
    fill(to.bytes + y * description.pitch, description.width, description.value);
}

void Fill::check(checkers::Transfer& checks) const {
  const std::size_t element = description.elementSize;
  const std::size_t size = description.width * element;
  for (std::size_t y = 0; y < description.height; ++y) {
    const std::byte* row = to.bytes + y * description.pitch;
    checks.set(to.address + y * description.pitch, size, [&] {
      return std::memcmp(row, &description.value, element) == 0 &&
             std::memcmp(row, row + element, size - element) == 0;
    });
  }
}

std::vector<std::size_t> runs_of_batch(std::span<const std::size_t> first_items, std::size_t items) {
  require(!first_items.empty() && first_items.front() == 0, "a batch's first run starts at its first item");
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < first_items.size(); ++run) {
    const std::size_t end = run + 1 < first_items.size() ? first_items[run + 1] : items;
    require(end > runs.size() && end <= items, "a batch's runs must rise, and none may be empty");
    runs.resize(end, run);
  }
  return runs;
}

WordOperations plan_word_operations(std::span<const CUstreamBatchMemOpParams> descriptions) {
  require(descriptions.size() <= 256, "a batch has at most 256 operations");
  WordOperations batch{{descriptions.begin(), descriptions.end()}};
  for (const CUstreamBatchMemOpParams& description : descriptions)
    batch.words.push_back(word_of(description));
  return batch;
}

void WordOperations::run(const std::atomic<bool>& halted, checkers::Transfer* checks) const {
  for (std::size_t i = 0; i < words.size() && !halted; ++i) {
    const CUstreamBatchMemOpType type = descriptions[i].operation;
    if (checks != nullptr &&
        (type == CU_STREAM_MEM_OP_WRITE_VALUE_32 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64))
      checks->signal(descriptions[i].writeValue.address, type == CU_STREAM_MEM_OP_WRITE_VALUE_32 ? 4 : 8);
    const auto& waits = descriptions[i].waitValue;
    const auto& writes = descriptions[i].writeValue;
    switch (type) {
      case CU_STREAM_MEM_OP_WAIT_VALUE_32: wait_for_word(words[i], waits.value, waits.flags, halted); break;
      case CU_STREAM_MEM_OP_WAIT_VALUE_64: wait_for_word(words[i], waits.value64, waits.flags, halted); break;
      case CU_STREAM_MEM_OP_WRITE_VALUE_32: write_word(words[i], writes.value); break;
      case CU_STREAM_MEM_OP_WRITE_VALUE_64: write_word(words[i], writes.value64); break;
      default: break;  // The atomic accesses are barriers already.
    }
    if (checks != nullptr &&
        (type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WAIT_VALUE_64))
      checks->note_wait();
  }
}

}  // namespace opencudart::cpu
