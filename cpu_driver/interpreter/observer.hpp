// How checkers plug into the interpreter: with passes over the IR, and with observers of running blocks.
#pragma once

#include <memory>
#include <vector>

#include "cpu_driver/interpreter/access.hpp"

namespace opencudart::cpu {

struct Fault;

// For the process. It is set before any program is loaded.
struct Instrumentation {
  using Pass = void (*)(ir::Function&);

  std::vector<Pass> early_passes;  // On the IR as it was decoded.
  std::vector<Pass> late_passes;   // On what will run.
  uint32_t shared_gap = 0;         // After each shared variable.
};

Instrumentation& instrumentation();

// A load, a store or an atomic that a warp's active lanes are about to make.
struct WarpAccess {
  const Op& op;
  const ir::Effect& effect;
  Mask lanes;     // Without those whose access is bad, and is left out.
  unsigned size;  // Of what the source asked for, where an access was widened.
  Pattern pattern;
  Lanes<Address> addresses;  // Generic ones.
  Pointers pointers;
};

// It watches one resident block, on that block's host thread. Addresses are generic.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void starting() {}
  virtual void finished() {}
  // A call has got its frame, which then grows.
  virtual void entered(Warp& /*warp*/) {}
  virtual void grew_frame(Warp& /*warp*/, uint32_t /*old_top*/) {}

  // Of an op that has an effect and is no access, or of any op of a warp that is Warp::is_watched_closely.
  virtual void running(Warp& /*warp*/, const Op& /*op*/, const OpFacts& /*facts*/) {}
  virtual void accessing(Warp& /*warp*/, const WarpAccess& /*access*/) {}
  // Only of those that are not weak.
  virtual void accessed(Warp& /*warp*/, const WarpAccess& /*access*/) {}
  // Any other op's use of memory, and then, if it is a copy, that it is.
  virtual void touching(Warp& /*warp*/, unsigned /*lane*/, Address /*address*/, uint64_t /*size*/,
                        bool /*writes*/) {}
  // In place of that, for a write of the bytes that are there already.
  virtual void rewriting(Warp& warp, unsigned lane, Address address, uint64_t size) {
    touching(warp, lane, address, size, /*writes=*/true);
  }
  virtual void copied(Warp& /*warp*/, unsigned /*lane*/, Address /*to*/, Address /*from*/,
                      uint64_t /*size*/) {}
  // From the device heap.
  virtual void allocated(Address /*address*/, uint64_t /*size*/) {}

  // The active lanes are about to get their results. `present` has them and all who met them at other ops.
  virtual void meeting(Warp& /*warp*/, const Op& /*op*/, Mask /*present*/, const Word* /*members*/) {}
  virtual void arriving(Warp& /*warp*/, const Arrival& /*arrival*/) {}
  // The mask has a bit for each warp.
  virtual void opening(unsigned /*barrier*/, Mask /*waiting*/) {}
  virtual void opening_cluster_barrier() {}
  virtual void updating_mbarrier(Warp& /*warp*/, unsigned /*lane*/, Address /*object*/, bool /*phase*/) {}
  virtual void passed_mbarrier(Warp& /*warp*/, unsigned /*lane*/, Address /*object*/, bool /*phase*/) {}

  // Whether to go on without a bad access. The observer then reports it.
  virtual bool forgives(Warp& /*warp*/, const Fault& /*fault*/) { return false; }
  // The block's observers are then dropped.
  [[nodiscard]] virtual bool has_seen_enough() const { return false; }
};

using Observers = std::vector<std::unique_ptr<Observer>>;

// Runs the op, and tells the block's observers.
void run_observed(Warp& warp, const Op& op, const OpFacts& facts);

}  // namespace opencudart::cpu
