#include "cpu_driver/jit/affine.hpp"

#include <algorithm>
#include <iterator>

#include "base/arch/vectorised.hpp"

namespace opencudart::cpu::jit {
namespace {

constexpr unsigned shortest_run = warp_size / most_runs;

template <typename T>
void fill(T* __restrict row, const Wide* bases, T stride, unsigned run_length) {
  for (unsigned first = 0; first < warp_size; first += shortest_run) {
    const T start = bases[first >> std::countr_zero(run_length)] + stride * (first & (run_length - 1));
    for (unsigned lane = 0; lane < shortest_run; ++lane) row[first + lane] = start + stride * lane;
  }
}

template <typename T>
void expand_row(T* row, const Wide* bases, T stride, unsigned run_length, Mask lanes) {
  if (lanes == all_lanes) return fill(row, bases, stride, run_length);
  Lanes<T> values;
  fill(values.data(), bases, stride, run_length);
  blend(row, values.data(), lanes);
}

template <typename T>
bool contract_row(const T* row, Wide* bases, T stride, unsigned run_length, Mask lanes) {
  T differences = 0;
  if (lanes == all_lanes && run_length == warp_size) {
    const T base = bases[0] = row[0];
    for (unsigned lane = 0; lane < warp_size; ++lane) differences |= row[lane] ^ (base + stride * lane);
    return differences == 0;
  }
  const Layout layout{run_length};
  for (unsigned run = 0; run < layout.runs(); ++run) {
    const Mask present = lanes & layout.lanes_of_run(run);
    const unsigned lane = first_lane(present != 0 ? present : lanes);
    bases[run] = static_cast<T>(row[lane] - stride * (lane & (run_length - 1)));
  }
  Lanes<T> expected;
  fill(expected.data(), bases, stride, run_length);
  for (unsigned lane = 0; lane < warp_size; ++lane)
    differences |= (row[lane] ^ expected[lane]) & ((lanes & lane_bits<T>[lane]) != 0 ? ~T{0} : 0);
  return differences == 0;
}

template <auto function, typename T>
auto on_row(std::byte* row, Bases& bases, int32_t stride, unsigned run_length, Mask lanes) {
  static const auto best = arch::vectorised<function>();
  return best(reinterpret_cast<T*>(row), bases.data(), static_cast<T>(stride), run_length, lanes);
}

}  // namespace

Conversion::Conversion(const AffineRegisters& at_exit, const AffineRegisters& at_entry)
    : from(&at_exit), to(&at_entry) {
  std::ranges::set_difference(at_exit, at_entry, std::back_inserter(expanded));
  std::ranges::set_difference(at_entry, at_exit, std::back_inserter(contracted));
}

bool FrameView::contract(const AffineRegister& it) const {
  const auto contract = it.is_wide ? on_row<contract_row<Wide>, Wide> : on_row<contract_row<Word>, Word>;
  return contract(registers_ + it.row, bases_of(it), it.stride,
                  it.is_uniform ? warp_size : layout_.run_length, lanes_);
}

void FrameView::expand(const AffineRegister& it) const {
  const auto expand = it.is_wide ? on_row<expand_row<Wide>, Wide> : on_row<expand_row<Word>, Word>;
  expand(registers_ + it.row, bases_of(it), it.stride, it.is_uniform ? warp_size : layout_.run_length,
         lanes_);
}

bool FrameView::contract(const AffineRegisters& all) const {
  return std::ranges::all_of(all, [&](const AffineRegister& it) { return contract(it); });
}

void FrameView::expand(const AffineRegisters& all) const {
  for (const AffineRegister& it : all) expand(it);
}

bool FrameView::convert(const Conversion& conversion) const {
  expand(conversion.expanded);
  if (contract(conversion.contracted)) return true;
  for (const AffineRegister& it : *conversion.from) {
    if (std::ranges::count(conversion.expanded, it) == 0) expand(it);
  }
  return false;
}

int32_t FrameView::first_stride(const AffineRegister& it) const {
  constexpr int32_t longest = 1 << 20;  // Anything more is taken for data that happens to line up.
  for (const unsigned lane : LanesOf{lanes_ & lanes_ >> 1}) {
    if ((lane + 1) % layout_.run_length == 0) continue;
    const auto* low_words = reinterpret_cast<const Word*>(registers_ + it.row);
    const size_t step = it.is_wide ? 2 : 1;
    const auto stride = static_cast<int32_t>(low_words[(lane + 1) * step] - low_words[lane * step]);
    return stride > -longest && stride < longest ? stride : 0;
  }
  return 0;
}

void FrameView::classify(AffineRegisters& all) const {
  for (AffineRegister& it : all) {
    it.stride = first_stride(it);
    it.is_uniform = it.stride == 0;
  }
  generalise(all);
}

void FrameView::generalise(AffineRegisters& all) const {
  for (AffineRegister& it : all) it.is_uniform = it.is_uniform && contract(it);
  std::erase_if(all, [&](const AffineRegister& it) { return !contract(it); });
}

}  // namespace opencudart::cpu::jit
