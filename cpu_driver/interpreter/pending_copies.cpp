#include "cpu_driver/interpreter/pending_copies.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace opencudart::cpu {

// `due` gives the lanes of a copy that are to end.
template <typename Due>
void PendingCopies::end_small(unsigned warp, const Due& due) {
  std::deque<SmallCopy>& copies = warps_[warp].small;
  for (SmallCopy& copy : copies) {
    const Mask lanes = copy.lanes & due(copy);
    for (const unsigned lane : LanesOf{lanes}) std::memcpy(copy.targets[lane], &copy.bytes[lane], copy.size);
    copy.lanes &= ~lanes;
  }
  while (!copies.empty() && copies.front().lanes == 0) copies.pop_front();
}

PendingCopies::SmallCopy& PendingCopies::start_small(unsigned warp, unsigned size) {
  if (warps_[warp].small.size() == most_pending) end_of_small(warp, all_lanes)();
  SmallCopy& copy = warps_[warp].small.emplace_back();
  copy.size = size;
  copy.number = small_copies_++;
  copy.groups = warps_[warp].committed[0];
  return copy;
}

PendingCopies::Ending PendingCopies::end_of_small(unsigned warp, Mask lanes) {
  return [this, warp, lanes, end = small_copies_] {
    end_small(warp, [&](const SmallCopy& copy) { return copy.number < end ? lanes : 0; });
  };
}

void PendingCopies::start_in_bulk_group(unsigned warp, unsigned lane, Ending ending) {
  std::deque<BulkCopy>& copies = warps_[warp].bulk;
  copies.push_back({lane, warps_[warp].committed[1][lane], std::move(ending)});
  if (copies.size() <= most_pending) return;
  copies.front().ending();
  copies.pop_front();
}

void PendingCopies::commit(unsigned warp, Mask lanes, bool is_bulk) {
  for (const unsigned lane : LanesOf{lanes}) ++warps_[warp].committed[is_bulk ? 1 : 0][lane];
}

void PendingCopies::await(unsigned warp, Mask lanes, bool is_bulk, unsigned left) {
  const Lanes<uint32_t>& committed = warps_[warp].committed[is_bulk ? 1 : 0];
  const auto is_due = [&](unsigned lane, uint32_t group) { return committed[lane] - group > left; };
  if (!is_bulk) {
    return end_small(warp, [&](const SmallCopy& copy) {
      return lanes_where(lanes & copy.lanes, [&](unsigned lane) { return is_due(lane, copy.groups[lane]); });
    });
  }
  std::erase_if(warps_[warp].bulk, [&](const BulkCopy& copy) {
    const bool ends = has_lane(lanes, copy.lane) && is_due(copy.lane, copy.group);
    if (ends) copy.ending();
    return ends;
  });
}

void PendingCopies::start_for(const MemoryBarrier& barrier, Ending ending) {
  for_barriers_.emplace_back(&barrier, std::move(ending));
  if (for_barriers_.size() > most_pending) end_one_for(*for_barriers_.front().first);
}

bool PendingCopies::end_one_for(const MemoryBarrier& barrier) {
  const auto found = std::ranges::find(for_barriers_, &barrier, &decltype(for_barriers_)::value_type::first);
  if (found == for_barriers_.end()) return false;
  found->second();
  for_barriers_.erase(found);
  return true;
}

void PendingCopies::note_polling() {
  if (++polling_rounds_ % 1024 == 0) end_all();
}

void PendingCopies::end_all() {
  for (const auto& [barrier, ending] : std::exchange(for_barriers_, {})) ending();
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    end_of_small(warp, all_lanes)();
    for (const BulkCopy& copy : std::exchange(warps_[warp].bulk, {})) copy.ending();
  }
}

}  // namespace opencudart::cpu
