#include "cpu_driver/checkers/overruns.hpp"

#include <fmt/core.h>

#include <map>

#include "cpu_driver/checkers/addresses.hpp"
#include "cpu_driver/interpreter/grid.hpp"

namespace opencudart::cpu::checkers {
namespace {

// A loop that reads zeros in place of its data may never end.
constexpr uint64_t most_forgiven = 100'000;

// The lanes of `among` that reach outside the range.
Mask outside(const WarpAccess& access, Mask among, Address begin, uint64_t size) {
  if (size < access.size) return among;
  Mask lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    lanes |= access.addresses[lane] - begin > size - access.size ? lane_bits<>[lane] : 0;
  return lanes & among;
}

class OverrunCheck final : public Observer {
 public:
  void accessing(Warp& warp, const WarpAccess& access) override {
    const ir::Variable& variable = access.effect.variable;
    if (access.lanes == 0 ||
        (access.effect.kind == ir::Effect::Kind::load && access.effect.use == ir::Use::none))
      return;
    if (variable.size != 0) {
      const bool is_local = variable.space == ptx::Space::local;
      const Address begin = (is_local ? window::local + warp.frame().base : window::shared) + variable.begin;
      for (const unsigned lane : LanesOf{outside(access, access.lanes, begin, variable.size)})
        report(warp, lane, access.addresses[lane], access.size, access.effect.writes(), begin, variable.size);
    } else if (access.effect.space != ptx::Space::global && !warp.grid().code.shared_variables.empty()) {
      const Address first = access.addresses[first_lane(access.lanes)];
      if (!window::holds(window::shared, first)) return;
      const SharedVariable& likeliest = *shared_variable_at(warp.grid().code, static_cast<uint32_t>(first));
      for (const unsigned lane :
           LanesOf{outside(access, access.lanes, window::shared + likeliest.begin, likeliest.size)})
        touching(warp, lane, access.addresses[lane], access.size, access.effect.writes());
    }
  }

  void touching(Warp& warp, unsigned lane, Address address, uint64_t size, bool writes) override {
    const Code& code = warp.grid().code;
    const auto offset = static_cast<uint32_t>(address);
    if (!window::holds(window::shared, address) || offset < Code::reserved_shared_bytes ||
        offset >= code.dynamic_shared_begin)
      return;
    const SharedVariable* variable = shared_variable_at(code, offset);
    if (variable != nullptr && (offset < variable->begin || offset + size > variable->begin + variable->size))
      report(warp, lane, address, size, writes, window::shared + variable->begin, variable->size);
  }

  bool forgives(Warp& /*warp*/, const Fault& fault) override {
    if (++forgiven_ > most_forgiven) {
      findings::note_unchecked(
          "A kernel was stopped after 100,000 bad accesses, and later work in its context did not run.");
      return false;
    }
    findings::report(fault.finding);
    return true;
  }

 private:
  void report(const Warp& warp, unsigned lane, Address address, uint64_t size, bool writes, Address begin,
              uint64_t length) {
    findings::Count*& count = counts_[&warp.current_op()];
    if (count != nullptr) {
      ++*count;
      return;
    }
    const SharedVariable* shared = window::holds(window::shared, begin)
                                       ? shared_variable_at(warp.grid().code, static_cast<uint32_t>(begin))
                                       : nullptr;
    const std::string variable =
        shared != nullptr ? name_of(*shared) : fmt::format("a local variable of at most {} bytes", length);
    count = &findings::report(
        describe(warp, lane, findings::Kind::overrun,
                 shared != nullptr ? "overrun of a shared variable" : "overrun of a local variable",
                 {fmt::format("a {}-byte {} {} {}", size, writes ? "write" : "read",
                              position(address, size, begin, length), variable)}));
  }

  uint64_t forgiven_ = 0;
  std::map<const Op*, findings::Count*> counts_;
};

}  // namespace

std::unique_ptr<Observer> make_overrun_check() { return std::make_unique<OverrunCheck>(); }

}  // namespace opencudart::cpu::checkers
