#include "cpu_driver/jit/translate/register_file.hpp"

#include <algorithm>
#include <cstddef>

#include "cpu_driver/interpreter/special_registers.hpp"

namespace opencudart::cpu::jit {

using Form = Shape::Form;

RegisterFile::RegisterFile(WarpBuilder& builder, const RoutineFlow& flow, const Assumptions& assumed)
    : state(flow.routine.register_slots + 1 + most_joins, {{}, Width::predicate}),
      builder_(builder),
      flow_(flow),
      layout_(assumed.layout),
      entering_(assumed.has_all_lanes
                    ? uniform(Width::predicate, constant(i32, -1))
                    : varying(Width::predicate, builder.field(i32, offsetof(Context, active)))) {
  for (uint32_t slot = 1; slot < flow.routine.register_slots; ++slot)
    state[slot] = {{Form::in_row}, flow.slot(slot).width};
  for (const AffineRegister& it : assumed.affine) {
    const Width width = state[it.slot].width;
    const auto base = [&](unsigned run) { return builder.load(type_of(width), base_of(it.slot, run)); };
    state[it.slot] = it.is_uniform ? uniform(width, base(0)) : builder.affine(width, it.stride, base);
    state[it.slot].is_saved = true;
  }
  keep_only(flow.live_at(assumed.entry));
  running() = entering_;
}

Term RegisterFile::base_of(uint32_t slot, unsigned run) {
  return builder_.offset(Builder::registers, offset_of_bases(flow_.routine, slot) + run * sizeof(Wide));
}

WarpValue RegisterFile::read(Row row, const RowFacts& facts) {
  if (row.bank != Bank::registers) return invariant(row, facts.width);
  // A register that is read only by lanes that cannot get here.
  return state[facts.slot].form == Form::dead ? from_row(facts.slot) : read(facts.slot);
}

WarpValue RegisterFile::invariant(Row row, Width width) {
  const auto bank = static_cast<size_t>(row.bank);
  const Invariant& it = flow_.code.banks[bank].at(row.offset);
  const Type type = type_of(width);
  if (it.kind == Invariant::Kind::literal) {
    const uint64_t bits = width == Width::predicate && it.value != 0 ? all_lanes : it.value;
    return uniform(width, constant(type, static_cast<int64_t>(bits)));
  }
  const Term rows =
      builder_.field(ptr, offsetof(Context, banks) + bank * sizeof(void*), /*is_invariant=*/true);
  const auto load = [&](Type what, size_t lane) {
    return builder_.load(what, builder_.offset(rows, row.offset + lane * sizeof(Word)),
                         /*is_invariant=*/true);
  };
  if (row.bank != Bank::warp) return uniform(width, load(type, 0));

  using enum SpecialRegister::InWarp;
  const auto first_of_run = [&](unsigned run) { return load(type, size_t{run} * layout_.run_length); };
  if (it.special->in_warp == same) return uniform(width, load(type, 0));
  if (it.special->in_warp == lane)
    return builder_.affine(width, 1,
                           [&](unsigned run) { return constant(type, int64_t{run} * layout_.run_length); });
  if (it.special->in_warp == thread_index && layout_.knows_thread_index) {
    const bool starts_at_zero = it.index == 0 && layout_.runs() != 1;
    return builder_.affine(width, it.index == 0 ? 1 : 0, [&](unsigned run) {
      return starts_at_zero ? constant(type, 0) : first_of_run(run);
    });
  }
  return varying(width, load(type.with_lanes(warp_size), 0));
}

WarpValue RegisterFile::from_row(uint32_t slot) {
  const Width width = flow_.slot(slot).width;
  return varying(width, builder_.load(type_of(width).with_lanes(width == Width::predicate ? 0 : warp_size),
                                      row_of(slot)));
}

void RegisterFile::write_row(uint32_t slot) {
  if (slot == 0 || state[slot].form <= Form::in_row) return;
  WarpValue value = builder_.reshaped(state[slot], {Form::varying});
  if (!entering_.is_constant()) value = builder_.choose(entering_, value, from_row(slot));
  builder_.store(value.terms[0], row_of(slot));
}

void RegisterFile::keep_only(const SlotSet& live) {
  for (uint32_t slot = 1; slot < flow_.routine.register_slots; ++slot) {
    if (!live.contains(slot)) state[slot] = {{}, state[slot].width};
  }
}

AffineRegisters RegisterFile::save() {
  AffineRegisters saved;
  for (uint32_t slot = 1; slot < flow_.routine.register_slots; ++slot) {
    if (!state[slot].has_bases() || state[slot].width == Width::predicate) {
      write_row(slot);
      continue;
    }
    const WarpValue value = builder_.with_canonical_nans(state[slot]);
    for (unsigned run = 0; run < builder_.term_count(value) && !value.is_saved; ++run)
      builder_.store(builder_.resize(value.terms[run], 64), base_of(slot, run));
    saved.push_back({slot, flow_.slot(slot).row, static_cast<int32_t>(value.stride),
                     value.width == Width::wide, value.form == Form::uniform});
  }
  return saved;
}

// A term needs no phi if every edge brings it, and no later one can bring another.
Join RegisterFile::make_join(std::vector<Edge> edges, const std::vector<Shape>* later) {
  Join join{builder_.new_block(), edges[0].state};
  join.phis.resize(state.size());
  for (size_t index = 0; index < state.size(); ++index) {
    const bool changes_in_loop = later != nullptr && index < flow_.routine.register_slots;
    const WarpValue first = edges[0].state[index];
    Shape shape = first;
    for (const Edge& edge : edges) shape = merged(shape, edge.state[index]);
    if (changes_in_loop && shape.form != Form::dead) shape = merged(shape, (*later)[index]);
    const auto is_first = [&](const Edge& edge) {
      return shape == edge.state[index] && edge.state[index].terms == first.terms;
    };
    if (std::ranges::all_of(edges, is_first) && (!changes_in_loop || (*later)[index].form == Form::dead))
      continue;

    WarpValue& value = join.state[index] = builder_.reshaped({{}, first.width}, shape);
    for (unsigned run = 0; run < builder_.term_count(shape); ++run)
      std::tie(value.terms[run], join.phis[index][run]) = builder_.phi(join.block, value.terms[run].type);
  }
  for (const Edge& edge : edges) {
    builder_.continue_in(edge.block);
    connect(join, edge.state);
  }
  builder_.continue_in(join.block);
  state = join.state;
  return join;
}

void RegisterFile::connect(const Join& join, const State& from) {
  for (uint32_t index = 0; index < from.size(); ++index) {
    if (!join.phis[index][0]) continue;
    const WarpValue value = builder_.reshaped(loaded(index, from[index]), join.state[index]);
    for (unsigned run = 0; run < most_runs; ++run) {
      if (const auto& phi = join.phis[index][run])
        builder_.add_incoming(*phi, value.terms[run], builder_.block());
    }
  }
  builder_.jump(join.block);
}

void RegisterFile::join(std::vector<Edge> edges) {
  if (edges.size() != 1) {
    make_join(std::move(edges), nullptr);
    return;
  }
  builder_.continue_in(edges[0].block);
  state = std::move(edges[0].state);
}

Join RegisterFile::start_loop(std::vector<Edge> edges, const std::vector<Shape>& later) {
  return make_join(std::move(edges), &later);
}

bool RegisterFile::close_loop(const Join& loop, std::vector<Shape>& later) {
  bool fits = true;
  for (uint32_t slot = 1; slot < flow_.routine.register_slots; ++slot) {
    const WarpValue& held = loop.state[slot];
    const bool is_held = loop.phis[slot][0] ? merged(held, state[slot]) == held
                                            : state[slot].form == Form::dead || held.form == Form::dead ||
                                                  (static_cast<const Shape&>(held) == state[slot] &&
                                                   held.terms == state[slot].terms);
    if (is_held) continue;
    later[slot] = merged(later[slot], merged(held, state[slot]));
    fits = false;
  }
  connect(loop, state);
  return fits;
}

}  // namespace opencudart::cpu::jit
