#include "cpu_driver/interpreter/cluster.hpp"

#include <algorithm>

namespace opencudart::cpu {

Cluster::Cluster(Worker& worker) : grid_(worker.grid) {
  for (unsigned rank = 0; rank < grid_.blocks_per_cluster; ++rank)
    blocks_.push_back(std::make_unique<Block>(worker, *this, rank));
}

void Cluster::start(const Extent& index) {
  running_blocks_ = all_lanes >> (warp_size - blocks_.size());
  has_arrivals_ = false;
  if (blocks_.size() == 1) return blocks_[0]->start(index);
  for (const auto& block : blocks_) {
    Extent place = index_within(grid_.cluster, block->rank());
    for (size_t axis = 0; axis < place.size(); ++axis) place[axis] += index[axis] * grid_.cluster[axis];
    block->start(place);
  }
}

Block::Round Cluster::run_round() {
  Block::Round all;
  for (const unsigned rank : LanesOf{running_blocks_}) {
    const Block::Round round = blocks_[rank]->run_round();
    all.ran |= round.ran;
    all.polls += round.polls;
    PendingCopies* const copies = blocks_[rank]->copies_if_any();
    if (copies != nullptr && round.polls != 0) copies->note_polling();
    if (!blocks_[rank]->is_finished()) continue;
    if (copies != nullptr) copies->end_all();
    running_blocks_ ^= Mask{1} << rank;
    open_barrier_if_complete();
  }
  return all;
}

bool Cluster::is_stuck() const {
  return std::ranges::all_of(blocks_, [](const auto& it) { return it->is_finished() || it->is_stuck(); });
}

void Cluster::open_barrier_if_complete() {
  const auto has_arrived = [](const auto& block) {
    return block->is_finished() || std::ranges::all_of(block->warps(), &Warp::has_arrived_at_cluster);
  };
  if (!has_arrivals_ || !std::ranges::all_of(blocks_, has_arrived)) return;
  has_arrivals_ = false;
  for (const auto& block : blocks_) {
    block->tell(&Observer::opening_cluster_barrier);
    for (Warp& warp : block->warps()) warp.pass_cluster_barrier();
  }
}

}  // namespace opencudart::cpu
