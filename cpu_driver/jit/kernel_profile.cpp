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
constexpr uint32_t charges_per_burst = 4;
constexpr int samples_per_burst = 2;

constexpr int most_sites_of_an_op = 8;
constexpr int most_compilations = 8;  // The last takes nothing for granted.

}  // namespace

class KernelProfile::Compilation final : public Job {
 public:
  Compilation(KernelProfile& profile, Site& site, const RoutineFlow& flow, Assumptions assumed)
      : profile_(profile.shared_from_this()),
        site_(site),
        flow_(flow),
        assumed_(std::move(assumed)),
        region_(profile.regions_.emplace_back()) {
    profile_->is_translating_ = true;
  }

  std::string translate() override {
    const std::shared_ptr<const Program> keeps_the_ops = profile_->owner_.lock();
    if (!keeps_the_ops) return {};
    Translation made = jit::translate(flow_, profile_->windows_, assumed_);
    region_ = std::move(made.region);
    region_.op_count = made.ops.size();
    // A region of all lanes is worth having however short it is, since it keeps a block in lockstep.
    if (!assumed_.has_all_lanes && (profile_->is_eager_ ? made.ops.empty() : !region_.repays_entry))
      return {};
    ops_ = std::move(made.ops);
    ops_.push_back(assumed_.entry);
    for (const uint32_t op : ops_) ++profile_->regions_on_their_way_[op];
    profile_->is_translating_ = false;
    return std::move(made.text);
  }

  [[nodiscard]] uint32_t heat() const override { return site_.heat; }

  void install(MachineCode code) override {
    region_.run = code.function;
    region_.code = std::move(code.owner);
    site_.region.store(&region_, std::memory_order_release);
    for (const uint32_t op : ops_) --profile_->regions_on_their_way_[op];
    if (ops_.empty()) profile_->is_translating_ = false;
    if (profile_->is_eager_ && !code.failure.empty())
      settings::warn(fmt::format("a region stays interpreted: {}", code.failure));
  }

 private:
  const std::shared_ptr<KernelProfile> profile_;
  Site& site_;
  const RoutineFlow& flow_;
  const Assumptions assumed_;
  CompiledRegion& region_;
  std::vector<uint32_t> ops_;
};

KernelProfile::KernelProfile(const Code& code, std::weak_ptr<const Program> owner, bool is_eager)
    : owner_(std::move(owner)),
      is_eager_(is_eager),
      stretches_(code.ops.size()),
      windows_(code.ops.size()),
      sites_(code.ops.size()),
      regions_on_their_way_(code.ops.size()) {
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
  const uint32_t heat = ++site->heat;
  const bool is_due =
      is_eager_ || (heat >= hot ? may_compile(*site) : heat >= warm && heat % charges_per_burst == 0);
  if (is_due) site->samples_wanted = samples_per_burst;
}

bool KernelProfile::may_compile(const Site& site) const {
  return !is_translating_ && regions_on_their_way_[site.start.op] == 0;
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
  const std::scoped_lock lock{mutex_};
  const RoutineFlow* flow = flow_of(*frame.routine);
  --site.samples_wanted;
  if (flow == nullptr || site.compilations >= most_compilations) return;
  const FrameView view{frame, site.start.layout, lanes};
  site.affine ? view.generalise(*site.affine)
              : view.classify(site.affine.emplace(flow->candidates_at(site.start.op)));
  if (is_eager_ || (site.heat >= hot && may_compile(site))) compile(site, *flow);
}

void KernelProfile::compile(Site& site, const RoutineFlow& flow) {
  const auto [op, stop, has_all_lanes, layout] = site.start;
  Assumptions assumed{
      op, stop, has_all_lanes, layout, site.affine.value_or(AffineRegisters{}), site.wrong_guesses};
  site.samples_wanted = 0;
  if (++site.compilations == most_compilations) {
    assumed.affine.clear();
    for (uint32_t any = flow.routine.entry; any < flow.routine.end; ++any) assumed.wrong_guesses.insert(any);
  }
  auto job = std::make_shared<Compilation>(*this, site, flow, std::move(assumed));
  is_eager_ ? compile_now(*job) : compile_in_background(job);
}

}  // namespace opencudart::cpu::jit
