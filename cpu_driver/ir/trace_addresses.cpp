// Works out, for each register, which variable's address it holds. nvcc puts all local variables into one
// depot, and takes each one's address by adding a number to the depot's. Those numbers show where they start.
#include <set>
#include <utility>

#include "cpu_driver/ir/passes.hpp"

namespace opencudart::cpu::ir {
namespace {

struct Provenance {
  enum class Kind : uint8_t { unreached, number, depot, variable, unknown };

  Kind kind = Kind::unreached;
  Variable variable;

  bool operator==(const Provenance&) const = default;
};
using enum Provenance::Kind;

Provenance either(const Provenance& one, const Provenance& other) {
  if (one.kind == unreached || one == other) return other;
  return other.kind == unreached ? one : Provenance{unknown};
}

class AddressTracer {
 public:
  explicit AddressTracer(Function& function) : function_(function), held_(function.registers.size()) {}

  void run() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      function_.for_each_instruction([&](const Instruction& it) {
        const Provenance made = result_of(it);
        for (const Value& result : it.results) {
          const Provenance merged = either(held_[result.index], made);
          has_changed |= std::exchange(held_[result.index], merged) != merged;
        }
      });
    }
    function_.for_each_instruction([&](Instruction& it) {
      if (it.effect.is_access() && of(it.sources[0]).kind == variable)
        it.effect.variable = cut_at_next(of(it.sources[0]).variable);
    });
  }

 private:
  [[nodiscard]] Provenance of(Value value) const {
    return value.is_register() ? held_[value.index] : Provenance{number};
  }

  Provenance result_of(const Instruction& it) {
    if (it.names.size != 0) return {it.is_depot ? depot : variable, it.names};
    if (it.effect.kind != Effect::Kind::none || it.sources.empty()) return {number};
    if (it.flow == Flow::copies) return of(it.sources[0]);
    if (it.flow == Flow::selects) return either(of(it.sources[0]), of(it.sources[1]));

    Provenance address{number};
    for (const Value& source : it.sources) {
      if (of(source).kind == unreached) return {};
      if (of(source).kind != number) address = address.kind == number ? of(source) : Provenance{unknown};
    }
    if (address.kind == number) return address;
    // Where it knows that the low bits are clear, a compiler adds with `or`.
    if (it.flow != Flow::sum && it.flow != Flow::bit_or) return {unknown};
    return address.kind == depot && it.sources.size() != 1 ? in_depot(address.variable, it) : address;
  }

  Provenance in_depot(const Variable& all, const Instruction& sum) {
    const Value offset = sum.sources[1];
    if (sum.flow != Flow::sum || sum.sources.size() != 2 || offset.is_register()) return {unknown};
    const Invariant& literal = function_.invariant(offset);
    if (literal.kind != Invariant::Kind::literal || literal.value >= all.size) return {unknown};
    const auto start = static_cast<uint32_t>(literal.value);
    local_starts_.insert(all.begin + start);
    return {variable, {all.space, all.begin + start, all.size - start}};
  }

  [[nodiscard]] Variable cut_at_next(Variable it) const {
    const auto next = local_starts_.upper_bound(it.begin);
    if (it.space == ptx::Space::local && next != local_starts_.end())
      it.size = std::min(it.size, *next - it.begin);
    return it;
  }

  Function& function_;
  std::vector<Provenance> held_;
  std::set<uint32_t> local_starts_;
};

}  // namespace

void trace_addresses(Function& function) { AddressTracer{function}.run(); }

}  // namespace opencudart::cpu::ir
