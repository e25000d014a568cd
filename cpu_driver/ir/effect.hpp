// What an instruction does beyond its results: to memory, and to the order between threads.
#pragma once

#include <cstdint>

#include "cpu_driver/ptx/declaration.hpp"

namespace opencudart::cpu::ir {

enum class Order : uint8_t {
  weak,
  volatile_,  // NOLINT(readability-identifier-naming)
  unstated,   // An atomic that names no order, as atomicAdd and its kin are.
  relaxed,
  acquire,
  release,
  acquire_release,
};

constexpr bool acquires(Order order) { return order == Order::acquire || order == Order::acquire_release; }
constexpr bool releases(Order order) { return order == Order::release || order == Order::acquire_release; }

// A cluster's counts as the device's.
enum class Scope : uint8_t { none, block, device, system };

// What becomes of a value that was read, as far as its function shows. A later one outweighs an earlier one.
enum class Use : uint8_t {
  none,
  data,
  tested,   // It decides a branch.
  polled,   // It decides whether a loop ends, or it leaves the function.
  swapped,  // It is the first guess of a compare-and-swap.
};

enum class Update : uint8_t { other, exchange, compare_and_swap, bit_and, bit_or };

// Shared addresses, or offsets into the function's frame.
struct Variable {
  ptx::Space space = ptx::Space::generic;  // If so, none is known.
  uint32_t begin = 0;
  uint32_t size = 0;

  bool operator==(const Variable&) const = default;
};

struct Effect {
  enum class Kind : uint8_t {
    none,
    // For these three, the first source is the address, and the rest are what is written.
    load,
    store,
    atomic,
    matrix_access,  // By the whole warp.
    // These end when they are awaited.
    async_copy,
    bulk_copy_in,  // Its last source is the address of the mbarrier that it tells.
    bulk_copy_out,
    commit_copies,
    await_copies,  // All but the last `count` groups.
    fence,
    barrier,
    cluster_arrival,
    cluster_wait,
    // For these, the first source is the object's address.
    mbarrier_init,
    mbarrier_update,
    mbarrier_copy_arrival,
    mbarrier_test,
    // For these, the last source is the mask of the lanes that meet.
    lane_barrier,
    lane_exchange,
    shuffle,
    call,
    branch,
    exit,
    undefined,  // Its result is a register that may be read before it is written.
  };

  Kind kind = Kind::none;
  ptx::Space space = ptx::Space::generic;
  Order order = Order::weak;
  Scope scope = Scope::none;
  Update update = Update::other;
  Use use = Use::none;
  bool is_aligned = false;  // A barrier that all of a warp must reach by the same instruction.
  bool is_bulk = false;     // Of the groups of copies, which are counted apart.
  uint8_t size = 0;
  uint8_t count = 0;
  Variable variable;  // That the address was made from.

  [[nodiscard]] bool is_access() const { return kind >= Kind::load && kind <= Kind::atomic; }
  [[nodiscard]] bool is_meeting() const { return kind >= Kind::lane_barrier && kind <= Kind::shuffle; }
  [[nodiscard]] bool writes() const { return kind == Kind::store || kind == Kind::atomic; }
};

}  // namespace opencudart::cpu::ir
