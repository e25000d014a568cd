// Loads, stores and atomic sums. Each checks that all its lanes lie in one window and are aligned. If not,
// the interpreter makes the access, or reports it.
#include <bit>
#include <cstddef>

#include "cpu_driver/jit/translate/step.hpp"

namespace opencudart::cpu::jit {
namespace {

using Form = Shape::Form;

class AccessStep {
 public:
  explicit AccessStep(Step& step)
      : step_(step),
        b_(step.builder),
        access_(step.op.detail.as<Access>()),
        span_(step.span()),
        is_shared_(access_.space == ptx::Space::shared),
        element_(i32.integer(step.primitive.source.bits)),
        count_(access_.size * 8 / element_.bits),
        run_length_(b_.layout.run_length) {
    // Nothing moves a window while a serial loop runs.
    const Builder::Block here = b_.block();
    if (step.serial() != nullptr) b_.continue_in(step.serial()->preamble);
    const Term window = is_shared_ ? b_.offset(Builder::context, offsetof(Context, shared))
                                   : b_.offset(b_.field(ptr, offsetof(Context, windows), true),
                                               step.window_of(span_.op) * sizeof(Window));
    const auto field = [&](Type type, size_t offset) {
      return b_.load(type, b_.offset(window, offset), is_shared_);
    };
    // Shared addresses wrap at 32 bits.
    const Type type = is_shared_ ? i32 : i64;
    const Term shift = b_.binary("sub", constant(type, span_.lowest), field(type, offsetof(Window, begin)));
    size_ = field(type, offsetof(Window, size));
    bytes_ = b_.offset(field(ptr, offsetof(Window, bytes)), int64_t{access_.offset} - span_.lowest);
    places_ = places_for(int64_t{span_.highest} - span_.lowest);
    b_.continue_in(here);

    const WarpValue given = addresses();
    offsets_ = given;
    offsets_.width = is_shared_ ? Width::word : Width::wide;
    for (Term& term : std::span{offsets_.terms}.first(b_.term_count(offsets_)))
      term = b_.binary("add", b_.resize(term, type.bits),
                       term.type.lanes != 0 ? b_.splat(shift, warp_size) : shift);
    if (offsets_.stride % access_.size != 0) offsets_ = varying(offsets_.width, b_.vector(offsets_));
    rare_ = b_.expect(offsets_.has_bases() ? runs_fit() : lanes_fit());
    if (step.serial() != nullptr && !is_shared_) report_miss(given);
    if (is_consecutive() && !is_shared_) prefetch_for_later_warps();
  }

  void load() {
    std::vector<WarpValue> results(count_);
    const Width width = element_.bits == 64 ? Width::wide : Width::word;
    const auto extended = [&](Term it) {
      return b_.resize(it, type_of(width).bits, step_.primitive.source.is_signed());
    };
    if (offsets_.form == Form::varying && !step_.region_has_all_lanes()) return load_singly(extended);
    const std::optional<Term> elements = is_consecutive() ? std::optional{load_runs()} : std::nullopt;
    for (unsigned index = 0; index < count_; ++index) {
      const size_t within = size_t{index} * element_.bits / 8;
      const auto one = [&](unsigned run) {
        return extended(b_.load(element_, b_.offset(pointer(offsets_.base(run)), within)));
      };
      results[index] = offsets_.form == Form::uniform ? uniform(width, one(0))
                       : offsets_.is_same_in_runs()   ? b_.affine(width, 0, one)
                       : elements ? varying(width, extended(b_.slice(*elements, index, warp_size, count_)))
                                  : varying(width, extended(gather(within)));
    }
    step_.set_results_unless(rare_, results);
  }

  void store() {
    std::vector<WarpValue> values(count_);
    for (unsigned index = 0; index < count_; ++index) values[index] = step_.source(1 + index);
    if (!is_consecutive()) {
      store_singly(values);
    } else if (step_.has_all_lanes() || is_shared_) {
      store_runs(values);
    } else {
      // Other threads may be writing the elements of the lanes that do not run.
      const Builder::Block partial = b_.expect(b_.compare("eq", step_.lanes(), -1));
      const Builder::Block after = b_.new_block();
      store_runs(values);
      b_.jump(after);
      b_.continue_in(partial);
      store_singly(values);
      b_.jump(after);
      b_.continue_in(after);
    }
    step_.set_results_unless(rare_, {});
  }

  void add() {
    const WarpValue operands = step_.source(1);
    const Term cells = b_.scratch(1);
    b_.store(b_.vector(operands), cells);
    for_each_lane([&](Term lane, Term target) {
      const Term cell = at(cells, element_, lane);
      const Term operand = operands.form == Form::uniform ? operands.terms[0] : b_.load(element_, cell);
      const Term old = is_shared_ ? b_.load(element_, target) : b_.add_atomically(target, operand);
      if (is_shared_) b_.store(b_.binary("add", old, operand), target);
      if (step_.is_used(0)) b_.store(old, cell);
    });
    step_.set_results_unless(rare_,
                             {varying(operands.width, b_.load(element_.with_lanes(warp_size), cells))});
  }

 private:
  // In local memory, lanes that load from one address each get their own value.
  WarpValue addresses() {
    const WarpValue given = step_.source(0);
    const bool may_be_local = access_.space == ptx::Space::generic || access_.space == ptx::Space::parameter;
    if (!may_be_local || access_.writes || !given.is_same_in_runs()) return given;
    if (!step_.may_guess()) return varying(given.width, b_.vector(given));
    Term are_elsewhere = constant(i1, 1);
    for (unsigned run = 0; run < b_.term_count(given); ++run) {
      const Term within =
          b_.binary("add", given.base(run), access_.offset - static_cast<int64_t>(window::local));
      are_elsewhere = b_.binary("and", b_.compare("uge", within, window::size), are_elsewhere);
    }
    step_.guess(are_elsewhere);
    return given;
  }

  // The rare block that is left has nothing that leads to it.
  void report_miss(const WarpValue& given) {
    const Builder::Block usual = b_.block();
    b_.continue_in(rare_);
    step_.serial()->miss(span_.op, b_.binary("add", b_.resize(given.terms[0], 64), access_.offset));
    b_.continue_in(usual);
    rare_ = b_.new_block();
  }

  [[nodiscard]] bool is_consecutive() const {
    return offsets_.form == Form::affine && offsets_.stride == access_.size;
  }
  Term pointer(Term offset) { return b_.offset(bytes_, b_.resize(offset, 64)); }
  Term at(Term row, Type element, Term lane) {
    return b_.offset(row, b_.binary("mul", b_.resize(lane, 64), element.bits / 8));
  }

  // How many aligned offsets a run can start at. A window's start is aligned.
  Term places_for(int64_t reach) {
    return b_.binary("lshr", b_.intrinsic("usub.sat", {size_, constant(size_.type, reach)}),
                     alignment_bits());
  }
  [[nodiscard]] int alignment_bits() const { return std::countr_zero(access_.size); }

  // Even the lanes that do not run must fit, which lets whole runs be loaded. A rotation makes a misaligned
  // offset too large. A shared tile is read at many offsets from one address, which are better off sharing
  // one test of its alignment.
  Term runs_fit() {
    const int64_t reach = offsets_.stride * (run_length_ - 1);
    const Term places = reach == 0 ? places_ : places_for(std::abs(reach));
    Term all = constant(i1, 1);
    for (unsigned run = 0; run < b_.term_count(offsets_); ++run) {
      const Term lowest = b_.binary("add", offsets_.base(run), std::min<int64_t>(reach, 0));
      const Term fits =
          is_shared_
              ? b_.binary("and", b_.compare("ult", lowest, b_.binary("shl", places, alignment_bits())),
                          b_.compare("eq", b_.binary("and", lowest, access_.size - 1), 0))
              : b_.compare("ult", b_.intrinsic("fshr", {lowest, lowest, constant(i64, alignment_bits())}),
                           places);
      all = b_.binary("and", fits, all);
    }
    return all;
  }

  // An offset lies in [0, last] if neither it nor its distance from `last` has the top bit set. The lanes
  // that do not run get the window's start.
  Term lanes_fit() {
    Term& offsets = offsets_.terms[0];
    if (!step_.has_all_lanes())
      offsets = b_.select(b_.lanes_of(step_.lanes()), offsets, constant(offsets.type, 0));
    const Term last = b_.splat(b_.binary("sub", size_, access_.size), warp_size);
    const Term marks = b_.binary("or", offsets, b_.binary("and", b_.binary("sub", last, offsets), top_bit()));
    const Term any = b_.intrinsic("vector.reduce.or", {marks}, size_.type);
    return b_.compare("eq", b_.binary("and", any, top_bit() | (access_.size - 1)), 0);
  }
  [[nodiscard]] int64_t top_bit() const { return is_shared_ ? INT32_MIN : INT64_MIN; }

  // So many instructions lie between two warps' accesses that the processor would have few of them under way.
  void prefetch_for_later_warps() {
    constexpr size_t distance = 1024;
    for (unsigned run = 0; run < b_.layout.runs(); ++run) {
      for (size_t line = 0; line < size_t{run_length_} * access_.size; line += arch::cache_line_size)
        b_.prefetch(b_.offset(pointer(offsets_.base(run)), distance + line));
    }
  }

  Term load_runs() {
    std::vector<Term> runs(b_.layout.runs());
    for (unsigned run = 0; run < runs.size(); ++run)
      runs[run] = b_.load(element_.with_lanes(run_length_ * count_), pointer(offsets_.base(run)));
    return b_.concatenate(runs);
  }

  Term gather(size_t within) {
    if (!offsets_.has_bases())
      return b_.gather(element_,
                       b_.offset(b_.offset(bytes_, within), b_.resize(offsets_.terms[0], 64, true)));
    Term all = constant(element_.with_lanes(warp_size), 0);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const Term place = b_.offset(pointer(offsets_.base(lane / run_length_)),
                                   within + offsets_.stride * (lane % run_length_));
      all = b_.with_element(all, b_.load(element_, place), lane);
    }
    return all;
  }

  // Only one host thread sees shared memory, so there the other lanes' elements may be written back as they
  // were. Runs may overlap, so each reads them after the one before it has written.
  void store_runs(const std::vector<WarpValue>& values) {
    std::vector<Term> parts(count_);
    for (unsigned index = 0; index < count_; ++index)
      parts[index] = b_.resize(b_.vector(values[index]), element_.bits);
    const Term all = b_.concatenate(parts);
    for (unsigned run = 0; run < b_.layout.runs(); ++run) {
      std::vector<int64_t> lanes(size_t{run_length_} * count_);
      std::vector<int64_t> order(lanes.size());
      for (unsigned index = 0; index < order.size(); ++index) {
        lanes[index] = run * run_length_ + index / count_;
        order[index] = int64_t{index % count_} * warp_size + lanes[index];
      }
      const Term place = pointer(offsets_.base(run));
      Term elements = b_.shuffle(all, all, order);
      if (is_shared_ && !step_.has_all_lanes()) {
        const Term running = b_.lanes_of(step_.lanes());
        elements = b_.select(b_.shuffle(running, running, lanes), elements, b_.load(elements.type, place));
      }
      b_.store(elements, place);
    }
  }

  // Where lanes have parted, few of them may be left.
  template <typename Extend>
  void load_singly(const Extend& extended) {
    for_each_lane([&](Term lane, Term source) {
      for (unsigned index = 0; index < count_; ++index)
        b_.store(b_.load(element_, b_.offset(source, size_t{index} * element_.bits / 8)),
                 at(b_.scratch(1 + index), element_, lane));
    });
    std::vector<WarpValue> results(count_);
    for (unsigned index = 0; index < count_; ++index) {
      const Term all = b_.freeze(b_.load(element_.with_lanes(warp_size), b_.scratch(1 + index)));
      results[index] = varying(element_.bits == 64 ? Width::wide : Width::word, extended(all));
    }
    step_.set_results_unless(rare_, results);
  }

  void store_singly(const std::vector<WarpValue>& values) {
    for (unsigned index = 0; index < count_; ++index)
      b_.store(b_.resize(b_.vector(values[index]), element_.bits), b_.scratch(1 + index));
    for_each_lane([&](Term lane, Term target) {
      for (unsigned index = 0; index < count_; ++index)
        b_.store(b_.load(element_, at(b_.scratch(1 + index), element_, lane)),
                 b_.offset(target, size_t{index} * element_.bits / 8));
    });
  }

  // From the lowest lane that runs, as the interpreter goes. `act` gets the lane and its pointer.
  template <typename Act>
  void for_each_lane(const Act& act) {
    const Term offsets = b_.scratch(0);
    b_.store(b_.vector(offsets_), offsets);
    const Builder::Block loop = b_.new_block();
    const Builder::Block after = b_.new_block();
    const bool is_whole = step_.has_all_lanes();
    const auto [progress, phi] = b_.phi(loop, i32);  // The lane, or else the lanes that are left.
    b_.add_incoming(phi, is_whole ? constant(i32, 0) : step_.lanes(), b_.block());
    b_.branch(b_.compare("ne", step_.lanes(), 0), loop, after);

    b_.continue_in(loop);
    const unsigned unrolled = is_whole ? 4 : 1;
    for (unsigned index = 0; index < unrolled; ++index) {
      const Term lane =
          is_whole ? b_.binary("add", progress, index) : b_.intrinsic("cttz", {progress, constant(i1, 1)});
      act(lane, pointer(b_.load(size_.type, at(offsets, size_.type, lane))));
    }
    const Term next = is_whole ? b_.binary("add", progress, unrolled)
                               : b_.binary("and", progress, b_.binary("sub", progress, 1));
    b_.add_incoming(phi, next, loop);
    b_.branch(b_.compare("ne", next, is_whole ? warp_size : 0), loop, after);
    b_.continue_in(after);
  }

  Step& step_;
  WarpBuilder& b_;
  const Access access_;
  const Step::Span span_;
  const bool is_shared_;
  const Type element_;
  const unsigned count_;  // Of elements in a lane's vector.
  const unsigned run_length_;
  Term size_;
  Term bytes_;
  Term places_;        // For one lane.
  WarpValue offsets_;  // Into the window.
  Builder::Block rare_ = 0;
};

}  // namespace

bool translate_access(Step& step) {
  const Opcode opcode = step.primitive.opcode;
  if (opcode < Opcode::load || opcode > Opcode::atomic_add) return false;
  // For the sake of lanes that wait, the interpreter tracks whether an atomic makes progress.
  if (!is_translatable(step.op.detail.as<Access>()) ||
      (opcode == Opcode::atomic_add && !step.region_has_all_lanes()))
    return false;
  AccessStep translated{step};
  opcode == Opcode::load    ? translated.load()
  : opcode == Opcode::store ? translated.store()
                            : translated.add();
  return true;
}

}  // namespace opencudart::cpu::jit
