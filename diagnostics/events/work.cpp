#include "diagnostics/events/work.hpp"

#include <array>
#include <numeric>

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/kernel_names.hpp"
#include "diagnostics/events/sizes.hpp"

namespace opencudart::diagnostics {
namespace {

bool is_on_device(const Driver& cu, const Operand& end) {
  return end.is_device_object || memory_kind_of(cu, end.address) == MemoryKind::device;
}

std::string_view name_of(Direction direction) {
  constexpr std::array names{"host to host",   "host to device", "device to host", "device to device", "",
                             "between devices"};
  return names[static_cast<size_t>(direction)];
}

size_t bytes_in(const Driver& cu, Extent extent, CUarray elements_of) {
  if (extent.is_empty() || elements_of == nullptr) return extent.volume();
  return bytes_of_elements(*Result<CUDA_ARRAY3D_DESCRIPTOR>::from(cu.Array3DGetDescriptor, elements_of),
                           static_cast<double>(extent.volume()));
}

size_t bytes_in(const Driver& cu, const CopiesBatch& batch) {
  size_t bytes = std::reduce(batch.sizes.begin(), batch.sizes.end());
  for (const CUDA_MEMCPY3D_BATCH_OP& copy : batch.volumes) {
    CUarray array = nullptr;
    for (const CUmemcpy3DOperand* end : {&copy.dst, &copy.src}) {
      if (end->type == CU_MEMCPY_OPERAND_TYPE_ARRAY) array = end->op.array.array;
    }
    bytes += bytes_in(cu, {copy.extent.width, copy.extent.height, copy.extent.depth}, array);
  }
  return bytes;
}

}  // namespace

Direction direction_of(const Driver& cu, const Copies& copy) {
  using enum Direction;
  if (copy.direction != by_addresses) return copy.direction;
  if (is_on_device(cu, copy.from)) return is_on_device(cu, copy.to) ? device_to_device : device_to_host;
  return is_on_device(cu, copy.to) ? host_to_device : host_to_host;
}

bool queues_work(const Observation& call) {
  if (const auto* copy = call.effect<Copies>()) return !copy->extent.is_empty();
  if (const auto* set = call.effect<Sets>()) return !set->extent.is_empty();
  const auto* batch = call.effect<CopiesBatch>();
  if (batch == nullptr) return call.launches();
  return !batch->sizes.empty() || !batch->volumes.empty();
}

Work Work::of(const Driver& cu, const Observation& call) {
  if (const auto* launch = call.effect<LaunchesKernel>())
    return {Kind::kernel, kernel_name(call), 0, *launch};
  if (const auto* copy = call.effect<Copies>()) {
    return {Kind::transfer, name_of(direction_of(cu, *copy)), bytes_in(cu, copy->extent, copy->elements_of)};
  }
  if (const auto* batch = call.effect<CopiesBatch>())
    return {Kind::transfer, "batched", bytes_in(cu, *batch)};
  if (const auto* set = call.effect<Sets>()) return {Kind::transfer, "set", set->extent.volume()};
  return {Kind::graph, "graph"};
}

std::string Work::title() const {
  if (kind != Kind::kernel) return fmt::format("a {}", name);
  const auto shown = [](dim3 size) {
    return size.y == 1 && size.z == 1 ? std::to_string(size.x) : shape_text(size);
  };
  return fmt::format("{}<<<{}, {}>>>", name, shown(launch.grid), shown(launch.block));
}

}  // namespace opencudart::diagnostics
