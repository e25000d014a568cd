// How instructions reach the other blocks of their cluster.
#pragma once

#include "cpu_driver/interpreter/cluster.hpp"
#include "cpu_driver/interpreter/instructions/atomic.hpp"

namespace opencudart::cpu {

// The same place in the block of that rank, for a shared address or a generic one. In a cluster of one the
// address stays as it is, which lets the checkers follow it.
inline Address mapped_to_block(const Warp& warp, Address address, unsigned rank) {
  return warp.grid().blocks_per_cluster == 1 && rank == 0 ? address : window::in_block(address, rank);
}

// Starts a copy into shared memory that tells an mbarrier.
void send(Warp& warp, unsigned lane, Combiner combine, std::byte* to, std::vector<std::byte> bytes,
          Address barrier);

// Calls deliver(to, barrier) with those addresses, or for a multicast with theirs in each block of the mask.
template <typename Deliver>
void for_each_receiver(const Warp& warp, std::optional<uint16_t> blocks, Address to, Address barrier,
                       const Deliver& deliver) {
  if (!blocks) return deliver(to, barrier);
  for (const unsigned rank : LanesOf{*blocks})
    deliver(mapped_to_block(warp, to, rank), mapped_to_block(warp, barrier, rank));
}

}  // namespace opencudart::cpu
