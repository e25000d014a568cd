#include "cpu_driver/jit/runner.hpp"

#include "cpu_driver/interpreter/access.hpp"
#include "cpu_driver/jit/compiler.hpp"
#include "cpu_driver/jit/lockstep.hpp"

namespace opencudart::cpu::jit {
namespace {

// These outlast a launch, which may be very short.
constinit thread_local int32_t ops_left_over = KernelProfile::ops_per_charge;
constinit thread_local uint32_t recent_misses = 0;

constexpr int32_t scheduling_cost = 4;  // In ops, for each start.

// A region is revised once its assumptions fail in more than one run of so many, for long enough.
constexpr uint32_t runs_per_miss = 16;
constexpr uint32_t most_recent_misses = 32 * runs_per_miss;

Layout layout_of(const Extent& block) {
  if (block[0] % warp_size == 0 || block[1] * block[2] == 1) return {};
  return block[0] == 8 || block[0] == 16 ? Layout{block[0]} : Layout{.knows_thread_index = false};
}

}  // namespace

Runner::Runner(Block& block, KernelProfile& profile)
    : block_(block),
      profile_(profile),
      code_(block.worker().grid.code),
      op_count_(code_.ops.size()),
      layout_(layout_of(block.worker().grid.launch.block)),
      windows_(profile.window_count() * sizeof(Window)),
      ops_until_charge_(ops_left_over) {
  for (size_t bank = 0; bank < bank_count; ++bank)
    context.banks[bank] = block.warps()[0].bank(static_cast<Bank>(bank));
  const Region& shared = block.shared_memory();
  context.shared = {shared.begin - window::shared, shared.size, shared.bytes};
  context.windows = reinterpret_cast<Window*>(windows_.data());
  context.interpret = interpret_op;
  context.move_window = move_window;
  context.owner = this;
}

Runner::~Runner() {
  ops_left_over = ops_until_charge_;
  note_compiled_ops(compiled_ops_);
}

bool Runner::run_in_lockstep() { return jit::run_in_lockstep(*this); }

Start Runner::start_of(const Warp& warp) const {
  const auto number = [&](const Op* op) { return static_cast<uint32_t>(op - code_.ops.data()); };
  return {number(warp.next()), number(warp.stop()), warp.active == all_lanes, layout_};
}

// Interpreted time is charged to where the lanes started, since a region from there would have saved it.
void Runner::run(Warp& warp) {
  forget_stale_windows();
  while (warp.next() < warp.stop()) {
    if (warp.frame().routine->code !=
        &code_) {  // Functions that are called through pointers are only interpreted.
      warp.interpret(1);
      continue;
    }
    const Start start = start_of(warp);
    if (profile_.is_eager()) profile_.charge(start);
    Site* site = profile_.find(start);
    if (site != nullptr && site->samples_wanted.load(std::memory_order_relaxed) > 0)
      profile_.sample(*site, warp.frame(), warp.active);
    if (site != nullptr && try_region(*site, warp)) continue;

    ops_until_charge_ -= scheduling_cost + interpret_from(start.op, warp);
    if (ops_until_charge_ >= 0) continue;
    note_compiled_ops(std::exchange(compiled_ops_, 0));
    for (; ops_until_charge_ < 0; ops_until_charge_ += KernelProfile::ops_per_charge) profile_.charge(start);
  }
}

// Until the lanes have been through the scheduler, or have run a region. Gives the number of ops.
int32_t Runner::interpret_from(uint32_t op, Warp& warp) {
  const Frame* const frame = &warp.frame();
  const Mask lanes = warp.active;
  for (size_t count = 0;;) {
    const size_t length = profile_.stretch_from(op);
    count += length;
    warp.interpret(length);
    const bool has_scheduled =
        warp.active != lanes || &warp.frame() != frame ||
        (lanes != all_lanes && code_.op_facts[op + length - 1].role != ir::Role::branch);
    if (has_scheduled || warp.next() >= warp.stop()) return static_cast<int32_t>(count);
    op = warp.next() - code_.ops.data();
    Site* site = profile_.has_sites(op) ? profile_.find(start_of(warp)) : nullptr;
    if (site != nullptr && try_region(*site, warp)) return static_cast<int32_t>(count);
  }
}

// The op that it leaves for the interpreter is run too.
bool Runner::try_region(Site& site, Warp& warp) {
  const CompiledRegion* region = site.region.load(std::memory_order_acquire);
  if (region == nullptr || region->run == nullptr || !(region->repays_entry || profile_.is_eager()))
    return false;
  const FrameView view{warp.frame(), layout_, warp.active};
  if (!view.contract(region->affine)) {
    note_miss(site, std::nullopt);
    return false;
  }
  const int32_t patience = context.patience = warp.patience;
  context.polls = warp.polls;
  context.active = warp.active;
  const Exit& exit = run_region(*region, warp, warp.frame());
  note_runs(*region, 1);
  if (exit.reason == Exit::Reason::wrong_guess) note_miss(site, exit.op);
  view.expand(exit.affine);
  warp.active = context.active;
  warp.patience = context.patience;
  warp.polls = context.polls;
  warp.groups().empty() ? warp.fairness.reset()
                        : warp.fairness.count(std::max(patience - context.patience, 0), region->worst_loop);
  follow(exit, warp);
  if (exit.reason != Exit::Reason::region_is_full) warp.interpret(profile_.stretch_from(exit.op));
  return true;
}

void Runner::follow(const Exit& exit, Warp& warp) const {
  warp.go_to(&code_.ops[exit.op]);
  for (size_t join = 0; join < exit.joins.size(); ++join) {
    if (context.waiting[join] != 0) warp.set_aside(&code_.ops[exit.joins[join]], context.waiting[join]);
  }
}

void Runner::note_miss(Site& site, std::optional<uint32_t> wrong_guess) {
  recent_misses = recent_misses - std::min(recent_misses, std::exchange(runs_, 0)) + runs_per_miss;
  if (recent_misses < most_recent_misses && !profile_.is_eager()) return;
  recent_misses = 0;
  profile_.revise(site, wrong_guess);
}

void Runner::forget_stale_windows() {
  const uint64_t generation = block_.worker().regions.generation();
  if (std::exchange(windows_generation_, generation) != generation)
    std::fill_n(context.windows, profile_.window_count(), Window{});
}

bool Runner::interpret_op(Context* context, std::byte* /*registers*/, uint32_t op, Mask lanes) noexcept {
  Runner& self = *static_cast<Runner*>(context->owner);
  try {
    if (lanes != 0) self.interpret_op(op, lanes);
    return true;
  } catch (...) {  // Compiled code cannot be unwound.
    self.thrown_ = std::current_exception();
    return false;
  }
}

void Runner::interpret_op(uint32_t op, Mask lanes) {
  Warp& warp = *warp_;
  const OpFacts& facts = code_.op_facts[op];
  warp.begin_in(*frame_);
  warp.active = lanes;
  warp.patience = context.patience;

  // The result may take the place of the address.
  const bool has_window = facts.effect.is_access() && facts.effect.space != ptx::Space::shared &&
                          facts.primitive.opcode != ir::Opcode::none;
  const auto access = code_.ops[op].detail.as<Access>();
  const Address address =
      has_window ? access.generic_address(warp, code_.ops[op].source(), first_lane(lanes)) : 0;

  const uint32_t end = op + (facts.primitive.opcode == ir::Opcode::set_rounding ? 3 : 1);
  for (uint32_t next = op; next < end; ++next) {
    const Op& it = code_.ops[next];
    warp.go_to(&it + 1);
    (code_.op_facts[next].is_guarded ? it.inner : it.run)(warp, it);
  }
  context.patience = warp.patience;
  forget_stale_windows();
  if (has_window) move_window(&context, op, address);
}

bool Runner::move_window(Context* context, uint32_t op, Address address) noexcept {
  Runner& self = *static_cast<Runner*>(context->owner);
  const auto access = self.code_.ops[op].detail.as<Access>();
  // Another block may exit at any time.
  if (window::holds(window::local, address) ||
      (window::holds(window::shared, address) && window::rank_in(address)))
    return false;
  const Region reached = region_reached(*self.warp_, address, access);
  self.forget_stale_windows();
  if (reached.lane_stride != 0 || reached.begin % access.size != 0 || (access.writes && !reached.writable))
    return false;
  context->windows[self.profile_.window_of(op)] = {reached.begin, reached.size, reached.bytes};
  const uint64_t offset = address - reached.begin;
  return offset < reached.size && reached.size - offset >= access.size && offset % access.size == 0;
}

}  // namespace opencudart::cpu::jit
