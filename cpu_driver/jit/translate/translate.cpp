// There is no separate analysis. A translation starts by taking every loop to change nothing and every branch
// to be taken by all lanes or none. Where it meets otherwise it notes that, and it is repeated until it does
// not.
#include "cpu_driver/jit/translate/translate.hpp"

#include <algorithm>
#include <cstddef>

#include "cpu_driver/interpreter/instructions/control.hpp"
#include "cpu_driver/jit/translate/region_graph.hpp"
#include "cpu_driver/jit/translate/serial_loop.hpp"
#include "cpu_driver/jit/translate/step.hpp"

namespace opencudart::cpu::jit {
namespace {

using Reason = Exit::Reason;

// What earlier attempts have found out.
struct Lessons {
  Divergence divergence;
  std::map<uint32_t, std::vector<Shape>> changed_in_loop;
  std::map<uint32_t, std::vector<Shape>> changed_in_serial_loop;
};

class Attempt {
 public:
  Attempt(const RoutineFlow& flow, const std::vector<uint32_t>& windows, const Assumptions& assumed,
          Lessons& lessons)
      : flow_(flow),
        code_(flow.code),
        windows_(windows),
        assumed_(assumed),
        lessons_(lessons),
        graph_(flow, assumed, divergence_),
        b_(assumed.layout),
        registers_(b_, flow, assumed),
        thrown_(b_.new_block()),
        live_for_others_(flow.routine.register_slots) {}

  std::optional<Translation> make() {
    edges_[assumed_.entry].push_back(registers_.edge());
    for (const RegionGraph::Node* node : graph_.nodes()) translate_node(*node);
    if (has_learnt_) return std::nullopt;
    b_.continue_in(thrown_);
    b_.give_back(CompiledRegion::threw);
    region_.affine = assumed_.affine;
    region_.repays_entry = !loops_.empty() || !divergence_.serial_loops.empty() ||
                           graph_.op_count() > 2 + assumed_.affine.size();
    Translation made{std::move(region_), b_.finish()};
    for (const RegionGraph::Node* node : graph_.nodes()) {
      for (uint32_t op = node->begin; op < node->end + (node->ends_in_branch ? 1 : 0); ++op)
        made.ops.push_back(op);
    }
    return made;
  }

 private:
  void translate_node(const RegionGraph::Node& node) {
    if (node.starts_loop) {
      std::vector<Shape>& later = lessons_.changed_in_loop[node.begin];
      later.resize(registers_.state.size());
      loops_[node.begin] = registers_.start_loop(std::move(edges_[node.begin]), later);
    } else {
      registers_.join(std::move(edges_[node.begin]));
    }
    for (uint32_t op = node.begin; op < node.end;)
      op = divergence_.masked_branches.contains(op) ? translate_if(op) : translate_step(op);
    if (node.ends_in_branch) return translate_branch(node.end);
    node.successors.empty() ? leave(node.end, reason_to_leave(node.end)) : go_to(node.end);
  }

  // Returns the next op.
  uint32_t translate_step(uint32_t op) {
    Step::Surroundings around{b_, registers_, flow_, windows_, thrown_, {}, live_for_others_};
    if (!assumed_.wrong_guesses.contains(op))
      around.give_up_guess = [&](Builder::Block block) { leave_from(block, op, Reason::wrong_guess); };
    if (const auto loop = divergence_.serial_loops.find(op); loop != divergence_.serial_loops.end()) {
      std::vector<Shape>& later = lessons_.changed_in_serial_loop[op];
      later.resize(registers_.state.size());
      has_learnt_ |= !translate_serially(around, loop->second, later);
      region_.worst_loop = std::max(region_.worst_loop, code_.ops[loop->second].detail.as<Jump>().kind);
      return loop->second + 1;
    }
    Step step{around, op};
    if (step.is_gather()) gathers_.insert(op);
    step.translate();
    return op + step.length();
  }

  // A gather takes as long as scalar code does for all of a warp's lanes over several ops.
  [[nodiscard]] bool is_better_serial(uint32_t branch) const {
    constexpr size_t ops_per_gather = 12;
    const uint32_t begin = target_of_branch(code_, branch);
    return can_run_serially(flow_, branch) && !assumed_.wrong_guesses.contains(begin) &&
           branch - begin <=
               ops_per_gather * std::distance(gathers_.lower_bound(begin), gathers_.lower_bound(branch));
  }

  // Runs the ops in order, each for the lanes that reach it, as the scheduler would have.
  uint32_t translate_if(uint32_t op) {
    joins_ = graph_.joins_of(op).value_or(std::vector{op});
    const auto mask = [](Term term) { return varying(Width::predicate, term); };
    for (size_t join = 0; join < joins_.size(); ++join) registers_.waiting(join) = mask(constant(i32, 0));
    std::optional<Edge> skip;
    const auto end_skip = [&] {
      registers_.keep_only(live_with_others(op));
      if (skip) registers_.join({*std::exchange(skip, std::nullopt), registers_.edge()});
    };

    for (bool follows_branch = false; op < joins_.back();) {
      const size_t here = std::ranges::find(joins_, op) - joins_.begin();
      if (std::exchange(follows_branch, false) || here < joins_.size()) {
        end_skip();
        if (here < joins_.size())
          registers_.running() = mask(b_.binary(
              "or", running(), std::exchange(registers_.waiting(here), {{}, Width::predicate}).terms[0]));
        note_waiting(op);
        skip = skip_if_none_run();
      }
      if (code_.op_facts[op].role != ir::Role::branch) {
        op = translate_step(op);
        continue;
      }
      const Term taking = b_.binary("and", running(), read_guard(b_, registers_, code_, op).terms[0]);
      const uint32_t target = target_of_branch(code_, op++);
      WarpValue& waiting = registers_.waiting(std::ranges::find(joins_, target) - joins_.begin());
      waiting = mask(b_.binary("or", taking, waiting.terms[0]));
      registers_.running() = mask(b_.binary("xor", running(), taking));
      awaited_.insert(target);
      live_for_others_ |= flow_.live_at(target);
      follows_branch = true;
    }
    end_skip();
    registers_.waiting(joins_.size() - 1) = {{}, Width::predicate};
    registers_.running() = registers_.all_running();
    note_waiting(op);
    joins_.clear();
    return op;
  }

  // Lanes wait only at the joins after this op.
  void note_waiting(uint32_t op) {
    awaited_.erase(awaited_.begin(), awaited_.upper_bound(op));
    live_for_others_ = SlotSet{flow_.routine.register_slots};
    for (const uint32_t join : awaited_) live_for_others_ |= flow_.live_at(join);
  }

  Edge skip_if_none_run() {
    const Builder::Block some = b_.new_block();
    const Builder::Block none = b_.new_block();
    b_.branch(b_.compare("ne", running(), 0), some, none);
    b_.continue_in(some);
    State state = registers_.state;
    registers_.keep_only(live_for_others_);
    return {none, std::exchange(registers_.state, std::move(state))};
  }

  void translate_branch(uint32_t op) {
    const auto [distance, cost, kind] = code_.ops[op].detail.as<Jump>();
    const WarpValue guard = read_guard(b_, registers_, code_, op);
    std::optional<Builder::Block> to_scheduler;
    const auto unless = [&](Term condition) {
      const Builder::Block rare = b_.expect(condition);
      const Builder::Block usual = b_.block();
      if (!to_scheduler) to_scheduler = b_.new_block();
      b_.continue_in(rare);
      b_.jump(*to_scheduler);
      b_.continue_in(usual);
    };

    std::optional<Edge> not_taken;
    if (!is_unconditional(code_, op)) {
      const Term taking = b_.binary("and", guard.terms[0], running());
      const Term is_taken = b_.compare("ne", taking, 0);
      if (guard.form != Shape::Form::uniform) {
        has_learnt_ |= graph_.joins_of(op) && lessons_.divergence.masked_branches.insert(op).second;
        if (is_better_serial(op))
          has_learnt_ |= lessons_.divergence.serial_loops.emplace(op + distance, op).second;
        unless(b_.compare("eq", taking, b_.select(is_taken, running(), constant(i32, 0))));
      }
      const Builder::Block taken = b_.new_block();
      not_taken = {b_.new_block(), registers_.state};
      b_.branch(is_taken, taken, not_taken->block);
      b_.continue_in(taken);
    }
    if (distance <= 0) {
      const Term patience = b_.binary("sub", b_.field(i32, offsetof(Context, patience)), cost);
      unless(b_.compare("sgt", patience, 0));
      b_.set_field(offsetof(Context, patience), patience);
      if (cost == Warp::polling_cost)
        b_.set_field(offsetof(Context, polls), b_.binary("add", b_.field(i32, offsetof(Context, polls)), 1));
      region_.worst_loop = std::max(region_.worst_loop, kind);
    }
    if (to_scheduler) leave_from(*to_scheduler, op, Reason::needs_interpreter);
    go_to(op + distance);
    if (!not_taken) return;
    registers_.join({std::move(*not_taken)});
    go_to(op + 1);
  }

  void go_to(uint32_t op) {
    if (!graph_.holds(op)) return leave(op, Reason::region_is_full);
    registers_.keep_only(flow_.live_at(op));
    const auto loop = loops_.find(op);
    if (loop == loops_.end()) return edges_[op].push_back(registers_.edge());
    has_learnt_ |= !registers_.close_loop(loop->second, lessons_.changed_in_loop[op]);
  }

  Reason reason_to_leave(uint32_t op) {
    if (op >= assumed_.stop) return Reason::region_is_full;
    const ir::Effect::Kind kind = code_.op_facts[op].effect.kind;
    if (kind == ir::Effect::Kind::exit) return Reason::end;
    if (code_.op_facts[op].primitive.opcode != Opcode::barrier) return Reason::needs_interpreter;
    const Op& it = code_.ops[op];
    const bool is_first = it.source().bank != Bank::registers &&
                          registers_.read(it.source(), *code_.rows_of(it)).terms[0].is(0);
    return is_first ? Reason::barrier : Reason::needs_interpreter;
  }

  void leave(uint32_t op, Reason reason) {
    Exit exit{op, reason};
    registers_.keep_only(live_with_others(op));
    exit.affine = registers_.save();
    for (size_t join = 0; join < joins_.size(); ++join) {
      if (!awaited_.contains(joins_[join])) continue;
      b_.set_field(offsetof(Context, waiting) + exit.joins.size() * sizeof(Mask),
                   registers_.waiting(join).terms[0]);
      exit.joins.push_back(joins_[join]);
    }
    b_.give_back(region_.exits.size());
    region_.exits.push_back(std::move(exit));
  }

  // The translation goes on where it was.
  void leave_from(Builder::Block block, uint32_t op, Reason reason) {
    Edge here = registers_.edge();
    b_.continue_in(block);
    leave(op, reason);
    registers_.join({std::move(here)});
  }

  [[nodiscard]] SlotSet live_with_others(uint32_t op) const {
    return SlotSet{flow_.live_at(op)} |= live_for_others_;
  }
  Term running() { return registers_.running().terms[0]; }

  const RoutineFlow& flow_;
  const Code& code_;
  const std::vector<uint32_t>& windows_;
  const Assumptions& assumed_;
  Lessons& lessons_;
  const Divergence divergence_ = lessons_.divergence;
  const RegionGraph graph_;
  WarpBuilder b_;
  RegisterFile registers_;
  const Builder::Block thrown_;

  std::map<uint32_t, std::vector<Edge>> edges_;  // To the nodes that are still to come.
  std::map<uint32_t, Join> loops_;
  std::vector<uint32_t> joins_;  // Of the `if` in hand.
  std::set<uint32_t> awaited_;   // Those at which lanes may be waiting.
  std::set<uint32_t> gathers_;
  SlotSet live_for_others_;
  CompiledRegion region_;
  bool has_learnt_ = false;
};

}  // namespace

Translation translate(const RoutineFlow& flow, const std::vector<uint32_t>& windows,
                      const Assumptions& assumed) {
  for (Lessons lessons;;) {
    if (std::optional<Translation> made = Attempt{flow, windows, assumed, lessons}.make())
      return std::move(*made);
  }
}

}  // namespace opencudart::cpu::jit
