// The wording of a race.
#pragma once

#include "cpu_driver/checkers/order/stream_order.hpp"
#include "cpu_driver/checkers/races/site.hpp"

namespace opencudart::cpu::checkers {

struct Race {
  Record later;
  Record earlier;
  Address address;
  bool has_same_value = false;
  bool is_under_lock = false;
};

// The later access is the warp's. Under a plain run, with no activity, the block's own threads are all that
// is known.
[[nodiscard]] findings::Finding describe_race(const Race& race, const Warp& warp, const Activity* activity);

// The later access is a copy's, or the like.
[[nodiscard]] findings::Finding describe_race(const Race& race, const Activity& activity);

[[nodiscard]] findings::Finding describe_host_race(const Record& earlier, Address address, bool writes,
                                                   const HostSite* site);

[[nodiscard]] findings::Place source_of(const HostSite* site);

}  // namespace opencudart::cpu::checkers
