// Order through barriers that some of a block's threads pass, and the asynchronous copies that wait on them.
#pragma once

#include <unordered_map>

#include "cpu_driver/checkers/order/block_order.hpp"
#include "cpu_driver/interpreter/cluster.hpp"

namespace opencudart::cpu::checkers {

class Barriers {
 public:
  // `cells` are those of the cluster's shared memory.
  Barriers(const Block& block, BlockOrder& order, std::span<Cell> cells)
      : block_(block), order_(order), cells_(cells), common_(block.cluster().common<Common>()) {}

  void start();

  void arrive(const Warp& warp, const Arrival& arrival);
  void open(unsigned barrier, Mask waiting);

  void arrive_at_cluster(const Warp& warp) {
    common_.barrier.arriving.join(order_.release(warp.index(), warp.active, warp.live));
  }
  void open_cluster() { common_.barrier.completed = common_.barrier.arriving; }
  void pass_cluster(const Warp& warp) {
    order_.acquire(warp.index(), warp.active, common_.barrier.completed);
  }

  // `kind` is that of the op.
  void update_object(const Warp& warp, unsigned lane, Address object, bool phase, ir::Effect::Kind kind);
  void pass_object(const Warp& warp, unsigned lane, Address object, bool phase);

  // Its side in shared memory, whose records are pending until the copy has been awaited.
  void start_copy(const Warp& warp, unsigned lane, Address address, uint64_t size, ir::Effect::Kind kind);
  void commit_copies(const Warp& warp, bool is_bulk);
  void await_copies(const Warp& warp, bool is_bulk, unsigned left);

 private:
  struct Copy {
    ir::Effect::Kind kind;
    Actor actor;
    unsigned thread;
    uint32_t begin;
    uint32_t end;
    Time started;
    uint32_t group;
  };

  struct Phases {
    bool phase = false;
    Clock arriving;
    Clock completed;
    std::vector<Copy> in_flight;
    std::vector<Copy> landed;  // In a completed phase that nobody has waited for yet.
  };

  struct Common {
    Phases barrier;
    std::unordered_map<uint32_t, Phases> objects;  // By their place in the cluster.
  };

  struct WarpCopies {
    std::vector<Copy> pending;
    std::array<Lanes<uint32_t>, 2> committed{};  // Plain groups, and bulk ones.
  };

  Phases& object_at(Address object, bool phase);
  void complete(const Copy& copy, Time time);

  const Block& block_;
  BlockOrder& order_;
  std::span<Cell> cells_;
  std::array<Clock, Block::barrier_count> passing_;      // From warps that arrived and went on.
  std::array<bool, Block::barrier_count> is_counted_{};  // It is for a part of the block, whoever has exited.
  Common& common_;
  std::vector<WarpCopies> copies_;  // Empty until there is one.
};

}  // namespace opencudart::cpu::checkers
