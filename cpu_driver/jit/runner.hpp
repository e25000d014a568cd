// Runs a block's warps in compiled regions where there are any, and interprets and profiles the rest.
#pragma once

#include <exception>

#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/jit/affine.hpp"
#include "cpu_driver/jit/kernel_profile.hpp"

namespace opencudart::cpu::jit {

class Runner final : public Engine {
 public:
  Runner(Block& block, KernelProfile& profile);
  ~Runner() override;

  bool run_in_lockstep() override;
  void run(Warp& warp) override;

  // For the lockstep.

  [[nodiscard]] Block& block() const { return block_; }
  [[nodiscard]] Layout layout() const { return layout_; }
  [[nodiscard]] Site* site_of_whole_warp(uint32_t op) const {
    return profile_.find({op, op_count_, true, layout_});
  }
  // The frame's affine registers must be as the region expects them. The warp need not have begun.
  const Exit& run_region(const CompiledRegion& region, Warp& warp, Frame& frame) {
    warp_ = &warp;
    frame_ = &frame;
    context.banks[static_cast<size_t>(Bank::warp)] = warp.bank(Bank::warp);
    context.shuffled = warp.words.data();
    const uint32_t number = region.run(&context, frame.registers.data());
    if (number == CompiledRegion::threw) std::rethrow_exception(thrown_);
    return region.exits[number];
  }
  void note_runs(const CompiledRegion& region, uint32_t count) {
    runs_ += count;
    compiled_ops_ += uint64_t{count} * region.op_count;
  }
  // Sends the warp's active lanes where the exit has left them.
  void follow(const Exit& exit, Warp& warp) const;
  const Conversion& conversion(const AffineRegisters& from, const AffineRegisters& to) {
    for (const Conversion& it : conversions_) {
      if (it.from == &from && it.to == &to) return it;
    }
    return conversions_.emplace_back(from, to);
  }
  void forget_stale_windows();
  // The site's region did not fit the registers, or else made a wrong guess at that op.
  void note_miss(Site& site, std::optional<uint32_t> wrong_guess);

  Context context;

 private:
  static bool interpret_op(Context* context, std::byte* registers, uint32_t op, Mask lanes) noexcept;
  void interpret_op(uint32_t op, Mask lanes);
  static bool move_window(Context* context, uint32_t op, Address address) noexcept;

  int32_t interpret_from(uint32_t op, Warp& warp);
  bool try_region(Site& site, Warp& warp);
  [[nodiscard]] Start start_of(const Warp& warp) const;

  Block& block_;
  KernelProfile& profile_;
  const Code& code_;
  const uint32_t op_count_;
  const Layout layout_;
  Buffer windows_;
  std::vector<Conversion> conversions_;
  int32_t ops_until_charge_;
  uint64_t compiled_ops_ = 0;  // That the compiler has not been told of.
  uint64_t windows_generation_ = 0;
  uint32_t runs_ = 0;  // Since the last miss.

  // Of the region that is running.
  Warp* warp_ = nullptr;
  Frame* frame_ = nullptr;
  std::exception_ptr thrown_;
};

}  // namespace opencudart::cpu::jit
