#include "cpu_driver/checkers/races/site.hpp"

#include <fmt/core.h>

#include <mutex>

#include "cpu_driver/interpreter/grid.hpp"

namespace opencudart::cpu::checkers {
namespace {

using Kind = ir::Effect::Kind;
using ir::Order;
using ir::Use;

constexpr SiteId unknown_site = 2;

struct Sites {
  std::mutex mutex;
  std::map<std::string, SiteId> by_key;
  std::array<std::atomic<const Site*>, UINT16_MAX + 1> all{};
  size_t count = unknown_site + 1;
  const Site nameless{.text = "an unknown place"};
};

Sites& sites() {
  static Sites& instance = *new Sites;
  return instance;
}

SiteId add_site(const Code& code, const Op& op, const Op& users, const ir::Effect& effect) {
  auto made = std::make_unique<Site>(Site{effect, place_of(code, users), source_of(code, users)});
  const std::string key = fmt::format("{} {} {} {}", made->text, made->place.function, place_of(code, op),
                                      static_cast<int>(effect.kind));
  Sites& table = sites();
  const std::scoped_lock lock{table.mutex};
  if (const auto known = table.by_key.find(key); known != table.by_key.end()) return known->second;
  if (table.count == table.all.size()) {
    findings::note_unchecked(
        "Races went unchecked in all but the first 65,000 instructions that used memory.");
    return unknown_site;
  }
  table.all[table.count] = made.release();
  return table.by_key[key] = table.count++;
}

// A volatile access is strong to PTX. But it is also how code that counts on lock-step, or lacks a fence,
// passes its data. So it counts as strong only opposite a read that looks like one of a flag.
bool allows_volatile_store(const ir::Effect& other, int distance) {
  if (other.kind == Kind::store) return other.order != Order::volatile_;
  if (other.order != Order::volatile_ && other.order != Order::unstated) return true;
  return other.use >= (distance == 0 ? Use::polled : Use::tested);
}

}  // namespace

const Site& site(SiteId id) {
  const Site* found = sites().all[id].load(std::memory_order_acquire);
  return found != nullptr ? *found : sites().nameless;
}

SiteId SiteCache::find(const Warp& warp, const ir::Effect& effect, bool writes) {
  const Code& code = warp.grid().code;
  const Op& op = warp.current_op();
  const std::atomic_ref mark{warp.frame().routine->code->facts_of(op).mark};
  const unsigned shift = writes ? 16 : 0;
  if (const auto known = static_cast<SiteId>(mark.load(std::memory_order_acquire) >> shift); known != 0)
    return known;

  const Op& users = users_op(code, op, warp.frame());
  if (&users == &op) {
    const SiteId id = add_site(code, op, op, effect);
    mark |= uint32_t{id} << shift;
    return id;
  }
  SiteId& id = by_call_[{&op, &users, writes}];
  if (id == 0) id = add_site(code, op, users, effect);
  return id;
}

bool may_be_concurrent(const Record& one, const Record& other) {
  if (one.site == unknown_site || other.site == unknown_site) return true;
  const int distance = one.distance_to(other);
  const auto allows = [&](const Record& own, const Record& theirs) {
    const ir::Effect& mine = site(own.site).effect;
    const ir::Effect& opposite = site(theirs.site).effect;
    // The host signals to a running kernel with a copy or a set, and reads its progress with one.
    if (own.site == transfer_site)
      return theirs.site != transfer_site &&
             (own.writes() ? opposite.use >= Use::tested : opposite.kind == Kind::store);
    if (mine.order == Order::weak)
      return mine.use == Use::swapped && mine.kind == Kind::load && theirs.site != transfer_site;
    if (mine.order == Order::volatile_ && mine.kind == Kind::store && theirs.site != transfer_site)
      return allows_volatile_store(opposite, distance);
    return mine.scope >= (distance == 2 ? ir::Scope::device : ir::Scope::block);
  };
  return allows(one, other) && allows(other, one);
}

}  // namespace opencudart::cpu::checkers
