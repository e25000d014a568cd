// Moves affine registers between a frame's rows and its bases, and finds out which registers are affine.
#pragma once

#include <span>

#include "cpu_driver/jit/region.hpp"

namespace opencudart::cpu::jit {

// From one region's exit to another's entry. It is worked out once for all the warps that go that way.
struct Conversion {
  Conversion(const AffineRegisters& at_exit, const AffineRegisters& at_entry);

  [[nodiscard]] bool is_empty() const { return expanded.empty() && contracted.empty(); }

  const AffineRegisters* from;
  const AffineRegisters* to;
  AffineRegisters expanded;
  AffineRegisters contracted;
};

// Some lanes of one frame.
class FrameView {
 public:
  FrameView(const Frame& frame, Layout layout, Mask lanes)
      : routine_(*frame.routine), registers_(frame.registers.data()), layout_(layout), lanes_(lanes) {}

  // Sets the bases. False if the row is not of that shape.
  [[nodiscard]] bool contract(const AffineRegister& it) const;
  [[nodiscard]] bool contract(const AffineRegisters& all) const;

  void expand(const AffineRegister& it) const;
  void expand(const AffineRegisters& all) const;

  // If it fails, all the rows are left current.
  [[nodiscard]] bool convert(const Conversion& conversion) const;

  // Gives each the narrowest shape that its row has, and drops those that have none.
  void classify(AffineRegisters& all) const;
  // Likewise, but each shape must still hold what it held.
  void generalise(AffineRegisters& all) const;

 private:
  [[nodiscard]] Bases& bases_of(const AffineRegister& it) const {
    return *reinterpret_cast<Bases*>(registers_ + offset_of_bases(routine_, it.slot));
  }
  [[nodiscard]] int32_t first_stride(const AffineRegister& it) const;

  const Routine& routine_;
  std::byte* registers_;
  Layout layout_;
  Mask lanes_;
};

}  // namespace opencudart::cpu::jit
