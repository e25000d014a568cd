// Which bits of the memory that a block can reach have never been written.
#pragma once

#include "cpu_driver/checkers/shadow/shadow_memory.hpp"
#include "cpu_driver/interpreter/observer.hpp"

namespace opencudart::cpu::checkers {

class MemoryShadows {
 public:
  // What a thread knew of an undefined value that it stored. Global memory keeps none.
  struct Note {
    uint16_t origin : 15 = 0;
    uint16_t is_computed : 1 = 0;
  };

  explicit MemoryShadows(const Block& block);

  void start_block();
  void grow_frame(const Warp& warp, uint32_t old_top);

  // The lanes that may read an undefined bit.
  [[nodiscard]] Mask suspects(const Warp& warp, const WarpAccess& access);
  // Marks all that the access writes as defined.
  void define(const Warp& warp, const WarpAccess& access, Mask lanes);

  // Addresses are generic. Null stands for bits that are all defined.
  Note read(const Warp& warp, unsigned lane, Address address, std::span<uint8_t> bits);
  void write(const Warp& warp, unsigned lane, Address address, size_t size, const uint8_t* bits, Note note);

 private:
  bool is_all_defined(const WarpAccess& access);

  struct Plane {
    std::vector<uint8_t> bits;
    std::vector<Note> notes;  // For each word. They mean something only where there are undefined bits.
  };

  // Null for global memory, and for a window that is always defined.
  Plane* plane_of(const Warp& warp, unsigned lane, Address address);

  [[nodiscard]] uint32_t offset_of(Address address) const;

  struct SharedPlane : Plane {
    bool has_notes = false;
  };

  const Block& block_;
  const Grid& grid_;
  SharedPlane& shared_;              // Of the whole cluster.
  std::vector<Lanes<Plane>> local_;  // For each warp, once any has a frame.
  PageCache pages_;
};

}  // namespace opencudart::cpu::checkers
