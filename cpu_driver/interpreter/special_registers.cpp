// The table of special registers.
#include "cpu_driver/interpreter/special_registers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_driver/interpreter/grid.hpp"
#include "cpu_driver/interpreter/regions.hpp"

namespace opencudart::cpu {
namespace {

using Query = const SpecialRegister::Query&;
using InWarp = SpecialRegister::InWarp;

template <uint64_t value>
uint64_t always(Query) {
  return value;
}

uint64_t block_index(Query query) { return query.block[query.axis]; }
uint64_t grid_size(Query query) { return query.grid.launch.grid[query.axis]; }
uint64_t rank_of_block(Query query) {
  const Extent& size = query.grid.cluster;
  return query.block[0] % size[0] +
         size[0] * (query.block[1] % size[1] + size[1] * (query.block[2] % size[2]));
}
Mask own_bit(Query query) { return lane_bits<>[query.thread % warp_size]; }
// Cooperative groups trap if it is null.
Address workspace(Query query) { return query.grid.launch.cooperative ? window::workspace : 0; }

constexpr SpecialRegister table[] = {
    {"%tid", Bank::warp, [](Query q) -> uint64_t { return q.grid.thread_index(q.thread)[q.axis]; }, true,
     InWarp::thread_index},
    {"%ntid", Bank::launch, [](Query q) -> uint64_t { return q.grid.launch.block[q.axis]; }, true},
    {"%ctaid", Bank::block, block_index, true},
    {"%nctaid", Bank::launch, grid_size, true},
    {"%laneid", Bank::warp, [](Query q) -> uint64_t { return q.thread % warp_size; }, false, InWarp::lane},
    {"%warpid", Bank::warp, [](Query q) -> uint64_t { return q.thread / warp_size; }, false, InWarp::same},
    {"%nwarpid", Bank::launch, always<64>},
    {"%smid", Bank::block, [](Query q) -> uint64_t { return q.block[0] % q.grid.launch.multiprocessors; }},
    {"%nsmid", Bank::launch, [](Query q) -> uint64_t { return q.grid.launch.multiprocessors; }},
    {"%gridid", Bank::launch, [](Query q) { return q.grid.id; }},
    {"%lanemask_eq", Bank::warp, [](Query q) -> uint64_t { return own_bit(q); }},
    {"%lanemask_lt", Bank::warp, [](Query q) -> uint64_t { return own_bit(q) - 1; }},
    {"%lanemask_le", Bank::warp, [](Query q) -> uint64_t { return 2 * own_bit(q) - 1; }},
    {"%lanemask_ge", Bank::warp, [](Query q) -> uint64_t { return ~(own_bit(q) - 1); }},
    {"%lanemask_gt", Bank::warp, [](Query q) -> uint64_t { return ~(2 * own_bit(q) - 1); }},
    {"%envreg1", Bank::launch, [](Query q) { return workspace(q) >> 32; }},
    {"%envreg2", Bank::launch, [](Query q) { return workspace(q) & UINT32_MAX; }},
    {"%dynamic_smem_size", Bank::launch,
     [](Query q) -> uint64_t { return q.grid.launch.dynamic_shared_bytes; }},
    {"%total_smem_size", Bank::launch,
     [](Query q) -> uint64_t { return round_up(q.grid.shared_end - Code::reserved_shared_bytes, 128); }},
    {"%aggr_smem_size", Bank::launch, [](Query q) -> uint64_t { return round_up(q.grid.shared_end, 128); }},
    {"%reserved_smem_offset_begin", Bank::launch, always<0>},
    {"%reserved_smem_offset_0", Bank::launch, always<0>},
    {"%reserved_smem_offset_1", Bank::launch, always<64>},
    {"%reserved_smem_offset_end", Bank::launch, always<Code::reserved_shared_bytes>},
    {"%reserved_smem_offset_cap", Bank::launch, always<Code::reserved_shared_bytes>},
    {"%current_graph_exec", Bank::launch, always<0>},  // Only a graph that kernels can launch has one.
    {"%clusterid", Bank::block, [](Query q) { return block_index(q) / q.grid.cluster[q.axis]; }, true},
    {"%nclusterid", Bank::launch, [](Query q) -> uint64_t { return q.grid.clusters[q.axis]; }, true},
    {"%cluster_ctaid", Bank::block, [](Query q) { return block_index(q) % q.grid.cluster[q.axis]; }, true},
    {"%cluster_nctaid", Bank::launch, [](Query q) -> uint64_t { return q.grid.cluster[q.axis]; }, true},
    {"%cluster_ctarank", Bank::block, rank_of_block},
    {"%cluster_nctarank", Bank::launch, [](Query q) -> uint64_t { return q.grid.blocks_per_cluster; }},
    {"%is_explicit_cluster", Bank::launch, [](Query q) -> uint64_t { return q.grid.launch.cluster ? 1 : 0; }},
};

bool is_in_series(std::string_view name, fmt::format_string<int&> pattern, int count) {
  for (int number = 0; number < count; ++number) {
    if (name == fmt::format(pattern, number)) return true;
  }
  return false;
}

}  // namespace

const SpecialRegister* find_special_register(std::string_view name) {
  static constexpr SpecialRegister zero{"", Bank::launch, always<0>};
  const auto* found = std::ranges::find(table, name, &SpecialRegister::name);
  if (found != std::end(table)) return found;
  // The driver's other registers, and the profiler's counters.
  const bool is_zero = is_in_series(name, "%envreg{}", 32) || is_in_series(name, "%pm{}", 8) ||
                       is_in_series(name, "%pm{}_64", 8);
  return is_zero ? &zero : nullptr;
}

}  // namespace opencudart::cpu
