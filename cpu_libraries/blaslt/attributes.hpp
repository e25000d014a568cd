// Gets and sets a descriptor's attributes, from a table of where each is kept.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace opencudart::libraries::blas {

struct Attribute {
  int name;
  size_t offset;
  size_t size;
};

#define ATTRIBUTE(name, Contents, member) \
  Attribute { name, offsetof(Contents, member), sizeof(std::declval<Contents>().member) }

// With a size of 0 it only gives the attribute's size.
void get_attribute(std::span<const Attribute> table, const void* descriptor, int name, void* value,
                   size_t size, size_t* size_written);
void set_attribute(std::span<const Attribute> table, void* descriptor, int name, const void* value,
                   size_t size);

}  // namespace opencudart::libraries::blas
