// The instructions that have accessed memory, numbered so that a record can name one in 16 bits.
#pragma once

#include <map>

#include "base/findings/finding.hpp"
#include "cpu_driver/checkers/shadow/cell.hpp"
#include "cpu_driver/interpreter/warp.hpp"

namespace opencudart::cpu::checkers {

using SiteId = uint16_t;
inline constexpr SiteId transfer_site = 1;  // Of a copy, a set, an allocation or a free in a stream.

// It outlasts its kernel's code.
struct Site {
  ir::Effect effect;
  std::string text;  // As place_of gives it.
  findings::Place place;
};

[[nodiscard]] const Site& site(SiteId id);

class SiteCache {
 public:
  // Of the warp's current op. `effect` is how this access of the op counts.
  [[nodiscard]] SiteId find(const Warp& warp, const ir::Effect& effect, bool writes);

 private:
  // For an op in the toolkit's code, which is known by the user's call.
  std::map<std::tuple<const Op*, const Op*, bool>, SiteId> by_call_;
};

// Whether two accesses that conflict, and that nothing orders, are allowed to.
[[nodiscard]] bool may_be_concurrent(const Record& one, const Record& other);

}  // namespace opencudart::cpu::checkers
