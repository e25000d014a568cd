#include "cpu_libraries/blaslt/attributes.hpp"

#include <algorithm>

#include "cpu_libraries/blaslt/descriptors.hpp"

namespace opencudart::libraries::blas {
namespace {

const Attribute& find(std::span<const Attribute> table, const void* descriptor, int name) {
  require(descriptor != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the descriptor is null");
  const auto found = std::ranges::find(table, name, &Attribute::name);
  require(found != table.end(), CUBLAS_STATUS_INVALID_VALUE, "there is no attribute {}", name);
  return *found;
}

void require_room(const Attribute& attribute, const void* value, size_t size) {
  require(size == attribute.size, CUBLAS_STATUS_INVALID_VALUE, "attribute {} has {} bytes, not {}",
          attribute.name, attribute.size, size);
  if (value == nullptr) refuse(CUBLAS_STATUS_INVALID_VALUE, "buf is null");
}

}  // namespace

void get_attribute(std::span<const Attribute> table, const void* descriptor, int name, void* value,
                   size_t size, size_t* size_written) {
  const Attribute& attribute = find(table, descriptor, name);
  if (size != 0 || size_written == nullptr) {
    require_room(attribute, value, size);
    std::memcpy(value, static_cast<const std::byte*>(descriptor) + attribute.offset, size);
  }
  if (size_written != nullptr) *size_written = attribute.size;
}

void set_attribute(std::span<const Attribute> table, void* descriptor, int name, const void* value,
                   size_t size) {
  const Attribute& attribute = find(table, descriptor, name);
  require_room(attribute, value, size);
  std::memcpy(static_cast<std::byte*>(descriptor) + attribute.offset, value, size);
}

}  // namespace opencudart::libraries::blas
