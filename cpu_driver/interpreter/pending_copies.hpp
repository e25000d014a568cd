// A block's asynchronous copies, between their start and their end. Each ends as late as CUDA allows, which
// is when a thread waits for it, so a kernel that forgets to wait gets wrong results as it would on a GPU.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "cpu_driver/interpreter/lanes.hpp"

namespace opencudart::cpu {

struct MemoryBarrier;

class PendingCopies {
 public:
  using Ending = std::function<void()>;

  // What the lanes of one cp.async have read.
  struct SmallCopy {
    Mask lanes = 0;
    unsigned size = 0;
    uint64_t number = 0;
    Lanes<uint32_t> groups;
    Lanes<std::byte*> targets;
    Lanes<std::array<std::byte, 16>> bytes;
  };

  explicit PendingCopies(size_t warps) : warps_(warps) {}

  // The caller fills in each lane's target and bytes, and then adds the lane.
  [[nodiscard]] SmallCopy& start_small(unsigned warp, unsigned size);
  // One that ends the lanes' small copies so far.
  [[nodiscard]] Ending end_of_small(unsigned warp, Mask lanes);
  void start_in_bulk_group(unsigned warp, unsigned lane, Ending ending);
  void commit(unsigned warp, Mask lanes, bool is_bulk);
  // All but the last `left` groups.
  void await(unsigned warp, Mask lanes, bool is_bulk, unsigned left);

  // For an mbarrier of this block, whichever block makes the copy.
  void start_for(const MemoryBarrier& barrier, Ending ending);
  // The oldest. False if there is none.
  bool end_one_for(const MemoryBarrier& barrier);

  // A thread that polls may be waiting for the data itself.
  void note_polling();
  void end_all();

 private:
  // Any more end early, so a loop that never waits cannot fill the memory.
  static constexpr size_t most_pending = 1024;

  struct BulkCopy {
    unsigned lane;
    uint32_t group;
    Ending ending;
  };

  struct WarpCopies {
    std::deque<SmallCopy> small;
    std::deque<BulkCopy> bulk;
    std::array<Lanes<uint32_t>, 2> committed{};  // Small groups, and bulk ones.
  };

  template <typename Due>
  void end_small(unsigned warp, const Due& due);

  std::vector<WarpCopies> warps_;
  std::deque<std::pair<const MemoryBarrier*, Ending>> for_barriers_;
  uint64_t small_copies_ = 0;
  unsigned polling_rounds_ = 0;
};

}  // namespace opencudart::cpu
