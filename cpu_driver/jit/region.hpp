// A region is what one group of a warp's lanes can run from one op without the scheduler. This is what its
// compiled code and the code around it agree on.
#pragma once

#include <compare>
#include <memory>
#include <set>
#include <vector>

#include "cpu_driver/interpreter/regions.hpp"
#include "cpu_driver/interpreter/warp.hpp"

namespace opencudart::cpu::jit {

// A row of a two-dimensional block is a run of 8, 16 or 32 lanes, in which the thread's x counts up.
inline constexpr unsigned most_runs = 4;

struct Layout {
  unsigned run_length = warp_size;
  bool knows_thread_index = true;

  [[nodiscard]] unsigned runs() const { return warp_size / run_length; }
  [[nodiscard]] Mask lanes_of_run(unsigned run) const {
    return all_lanes >> (warp_size - run_length) << (run * run_length);
  }
  auto operator<=>(const Layout&) const = default;
};

// A register that is, in each run, a base plus `stride` for each lane. While compiled code has the warp, only
// the bases are kept, and the row is stale.
struct AffineRegister {
  uint32_t slot = 0;
  uint32_t row = 0;
  int32_t stride = 0;
  bool is_wide = false;
  bool is_uniform = false;  // It has one base, and no stride.

  auto operator<=>(const AffineRegister&) const = default;
};
using AffineRegisters = std::vector<AffineRegister>;  // In the order of their slots.

using Bases = std::array<Wide, most_runs>;

// They follow the frame's rows.
inline size_t offset_of_bases(const Routine& routine, uint32_t slot) {
  static_assert(sizeof(Bases) == Frame::spare_bytes_per_slot);
  return ptx::align_up(routine.register_bytes, sizeof(Bases)) + slot * sizeof(Bases);
}

// What a region is compiled for.
struct Assumptions {
  uint32_t entry = 0;
  uint32_t stop = 0;  // Another group waits at this op.
  bool has_all_lanes = true;
  Layout layout;
  AffineRegisters affine;
  std::set<uint32_t> wrong_guesses;  // Ops at which nothing may be guessed.
};

// An `if` this small is run under a mask, and may have so many places where lanes wait.
inline constexpr size_t most_joins = 8;

struct Exit {
  enum class Reason : uint8_t { needs_interpreter, barrier, end, wrong_guess, region_is_full };

  uint32_t op = 0;  // It has not run.
  Reason reason = Reason::needs_interpreter;
  AffineRegisters affine;
  std::vector<uint32_t> joins;  // Where the lanes in Context::waiting go on.
};

// The region that an access last reached. Compiled code checks against it, and interprets the op if that
// fails.
struct Window {
  Address begin = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;
};

struct Context {
  // Runs an op's handler on the rows. False if it threw.
  using Interpret = bool (*)(Context* context, std::byte* registers, uint32_t op, Mask lanes);
  // Moves an access's window. False if the access does not fit it at that address even then.
  using MoveWindow = bool (*)(Context* context, uint32_t op, Address address);

  std::array<const std::byte*, bank_count> banks{};
  Mask active = 0;
  int32_t patience = 0;
  uint32_t polls = 0;
  std::array<Mask, most_joins> waiting{};
  Window shared;  // Its addresses are those of the shared space.
  Window* windows = nullptr;
  Word* shuffled = nullptr;
  Interpret interpret = nullptr;
  MoveWindow move_window = nullptr;
  void* owner = nullptr;
};

struct CompiledRegion {
  static constexpr uint32_t threw = UINT32_MAX;
  // It answers with the number of an exit, or `threw`.
  using Function = uint32_t (*)(Context* context, std::byte* registers);

  Function run = nullptr;
  AffineRegisters affine;
  std::vector<Exit> exits;
  uint32_t op_count = 0;
  Loop worst_loop = Loop::counted;
  bool repays_entry = false;  // Whether it beats the interpreter even with its registers converted both ways.
  std::shared_ptr<void> code;
};

}  // namespace opencudart::cpu::jit
