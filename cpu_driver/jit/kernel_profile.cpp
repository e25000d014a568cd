#include "cpu_driver/jit/kernel_profile.hpp"

#include <fmt/core.h>

#include "base/settings/settings.hpp"
#include "cpu_driver/jit/affine.hpp"
#include "cpu_driver/jit/compiler.hpp"
#include "cpu_driver/jit/translate/translate.hpp"

namespace opencudart::cpu::jit {
namespace {

// In charges, each of which is 10 to 20 us. Between the two, a site's registers are sampled.
constexpr uint32_t warm = 128;
constexpr uint32_t hot = 256;
constexpr int samples_per_charge = 2;

constexpr int most_sites_of_an_op = 8;
constexpr int most_compilations = 8;  // The last takes nothing for granted.

}  // namespace

KernelProfile::KernelProfile(const Code& code, bool is_eager)
    : is_eager_(is_eager), stretches_(code.ops.size()), windows_(code.ops.size()), sites_(code.ops.size()) {
  for (size_t op = code.ops.size(), length = 0; op-- > 0;) {
    stretches_[op] = length = ends_stretch(code.op_facts[op]) ? 1 : length + 1;
    if (code.op_facts[op].effect.is_access()) windows_[op] = window_count_++;
  }
}

void KernelProfile::charge(const Start& start) {
  Site* site = find(start);
  if (site == nullptr) {
    const std::scoped_lock lock{mutex_};
    Site* const first = sites_[start.op];
    int count = 0;
    for (const Site* other = first; other != nullptr; other = other->next) ++count;
    if (count == most_sites_of_an_op || find(start) != nullptr) return;
    sites_[start.op] = site = &all_sites_.emplace_back(start, first);
  }
  if (site->region != nullptr || compiler_is_missing()) return;
  if (is_eager_ || site->heat >= hot || ++site->heat >= warm) site->samples_wanted = samples_per_charge;
}

void KernelProfile::revise(Site& site, std::optional<uint32_t> wrong_guess) {
  const std::scoped_lock lock{mutex_};
  if (wrong_guess) site.wrong_guesses.insert(*wrong_guess);
  if (site.compilations < most_compilations) site.samples_wanted = 1;
}

const RoutineFlow* KernelProfile::flow_of(const Routine& routine) {
  return RoutineFlow::is_affordable(routine) ? &flows_.try_emplace(routine.number, routine).first->second
                                             : nullptr;
}

void KernelProfile::sample(Site& site, const Frame& frame, Mask lanes) {
  std::unique_lock lock{mutex_};
  const RoutineFlow* flow = flow_of(*frame.routine);
  --site.samples_wanted;
  if (flow == nullptr || site.compilations >= most_compilations) return;
  const FrameView view{frame, site.start.layout, lanes};
  site.affine ? view.generalise(*site.affine)
              : view.classify(site.affine.emplace(flow->candidates_at(site.start.op)));
  // One at a time, since a region may take over the places that have grown hot beside it.
  if (is_eager_ || (site.heat >= hot && !is_compiling_)) compile(site, *flow, lock);
}

void KernelProfile::compile(Site& site, const RoutineFlow& flow, std::unique_lock<std::mutex>& lock) {
  const auto [op, stop, has_all_lanes, layout] = site.start;
  Assumptions assumed{
      op, stop, has_all_lanes, layout, site.affine.value_or(AffineRegisters{}), site.wrong_guesses};
  site.samples_wanted = 0;
  if (++site.compilations == most_compilations) {
    assumed.affine.clear();
    for (uint32_t any = flow.routine.entry; any < flow.routine.end; ++any) assumed.wrong_guesses.insert(any);
  }
  Translation made = translate(flow, windows_, assumed);
  CompiledRegion& region = regions_.emplace_back(std::move(made.region));
  const auto install = [self = shared_from_this(), &site, &region](MachineCode code) {
    region.run = code.function;
    region.code = std::move(code.owner);
    site.region.store(&region, std::memory_order_release);
    self->is_compiling_ = false;
    if (self->is_eager_ && !code.failure.empty())
      settings::warn(fmt::format("a region stays interpreted: {}", code.failure));
  };
  // A region of all lanes is worth having however short it is, since it keeps a block in lockstep.
  if (!has_all_lanes && (is_eager_ ? made.op_count == 0 : !region.repays_entry))
    return site.region.store(&region, std::memory_order_release);
  if (is_eager_) return install(jit::compile(made.text));
  is_compiling_ = true;
  lock.unlock();
  if (!compile_in_background(std::move(made.text), install)) install({});
}

}  // namespace opencudart::cpu::jit
