#include "cpu_driver/checkers/races/barriers.hpp"

namespace opencudart::cpu::checkers {

using Kind = ir::Effect::Kind;

void Barriers::start() {
  passing_ = {};
  common_.barrier = {};
  if (!common_.objects.empty()) common_.objects = {};
  copies_.clear();
}

void Barriers::arrive(const Warp& warp, const Arrival& arrival) {
  is_counted_[arrival.barrier] = arrival.threads != 0 && arrival.threads < block_.warps().size() * warp_size;
  if (!arrival.waits) passing_[arrival.barrier].join(order_.release(warp.index(), all_lanes, all_lanes));
}

void Barriers::open(unsigned barrier, Mask waiting) {
  Clock known = std::exchange(passing_[barrier], {});
  const auto is_absent = [&](const Warp& warp) { return warp.live != 0 && !has_lane(waiting, warp.index()); };
  if (!is_counted_[barrier] && std::ranges::none_of(block_.warps(), is_absent))
    return order_.pass_whole_barrier();
  for (const unsigned warp : LanesOf{waiting}) known.join(order_.release(warp, all_lanes, all_lanes));
  for (const unsigned warp : LanesOf{waiting}) {
    order_.meet(warp, all_lanes, all_lanes, /*orders_memory=*/true);
    order_.acquire(warp, all_lanes, known);
  }
}

// Each update is told of before it is made, so no phase passes unseen.
Barriers::Phases& Barriers::object_at(Address object, bool phase) {
  Phases& it = common_.objects[block_.place_in_cluster(object)];
  if (std::exchange(it.phase, phase) != phase) {
    it.completed = it.arriving;
    it.landed.insert(it.landed.end(), it.in_flight.begin(), it.in_flight.end());
    it.in_flight.clear();
  }
  return it;
}

void Barriers::update_object(const Warp& warp, unsigned lane, Address object, bool phase, Kind kind) {
  if (kind == Kind::mbarrier_init) {
    common_.objects.erase(block_.place_in_cluster(object));
    return;
  }
  Phases& it = object_at(object, phase);
  // The lanes of one op nearly always name one object, and then release together.
  const Wide* objects = warp.row<Wide>(warp.current_op().source());
  const Mask together =
      kind == Kind::bulk_copy_in
          ? lane_bits<>[lane]
          : lanes_where(warp.active, [&](unsigned other) { return objects[other] == object; });
  if (lane != first_lane(together)) return;
  it.arriving.join(order_.release(warp.index(), together, warp.live));

  if (copies_.empty() || kind == Kind::mbarrier_update) return;
  const Kind tracked = kind == Kind::bulk_copy_in ? kind : Kind::async_copy;
  std::erase_if(copies_[warp.index()].pending, [&](const Copy& copy) {
    const bool is_tracked = copy.kind == tracked && has_lane(together, copy.thread % warp_size);
    if (is_tracked) it.in_flight.push_back(copy);
    return is_tracked;
  });
}

void Barriers::pass_object(const Warp& warp, unsigned lane, Address object, bool phase) {
  Phases& it = object_at(object, phase);
  for (const Copy& copy : std::exchange(it.landed, {})) complete(copy, copy.started);
  order_.acquire(warp.index(), lane_bits<>[lane], it.completed);
}

void Barriers::start_copy(const Warp& warp, unsigned lane, Address address, uint64_t size, Kind kind) {
  copies_.resize(block_.warps().size());
  WarpCopies& copies = copies_[warp.index()];
  const uint32_t begin = block_.place_in_cluster(address);
  copies.pending.push_back({kind, order_.actor(), warp.index() * warp_size + lane, begin,
                            begin + static_cast<uint32_t>(size), order_.now(warp.index()),
                            copies.committed[kind == Kind::bulk_copy_out ? 1 : 0][lane]});
}

void Barriers::commit_copies(const Warp& warp, bool is_bulk) {
  copies_.resize(block_.warps().size());
  for (const unsigned lane : LanesOf{warp.active}) ++copies_[warp.index()].committed[is_bulk ? 1 : 0][lane];
}

void Barriers::await_copies(const Warp& warp, bool is_bulk, unsigned left) {
  if (copies_.empty()) return;
  WarpCopies& copies = copies_[warp.index()];
  std::erase_if(copies.pending, [&](const Copy& copy) {
    const unsigned lane = copy.thread % warp_size;
    const bool has_ended = copy.kind == (is_bulk ? Kind::bulk_copy_out : Kind::async_copy) &&
                           has_lane(warp.active, lane) &&
                           copy.group + left < copies.committed[is_bulk ? 1 : 0][lane];
    if (has_ended) complete(copy, order_.now(warp.index()));
    return has_ended;
  });
}

void Barriers::complete(const Copy& copy, Time time) {
  for (Cell& cell : cells_.subspan(copy.begin / 4, (copy.end + 3) / 4 - copy.begin / 4)) {
    for (int slot = 0; slot < Cell::size; ++slot) {
      Record record = cell[slot];
      if (record.actor != copy.actor || record.stamp != Record::stamp_of(Record::pending, copy.thread))
        continue;
      record.stamp = Record::stamp_of(time, copy.thread);
      cell.set(slot, record);
    }
  }
}

}  // namespace opencudart::cpu::checkers
