// Transforms of every kind and layout, against a plain discrete Fourier transform.
#include <cufftXt.h>

#include <numbers>

#include "base/arch/processor.hpp"
#include "compat_tests/cases/libraries/support/library_case.hpp"

using compat::observe;
using compat::words;
using opencudart::arch::Float16;

namespace {

using Wide = std::complex<double>;
using Sizes = std::vector<long long>;

enum class Kind { complex, from_real, to_real };
using enum Kind;

struct Bfloat16 {
  uint16_t bits = 0;

  Bfloat16() = default;
  explicit Bfloat16(double value) : bits(corpus::bf16.encode(value)) {}
  explicit operator double() const { return corpus::bf16.decode(bits); }
  bool operator==(const Bfloat16&) const = default;
};

// The real type's name, and the complex one's.
template <typename Real>
std::pair<cudaDataType, cudaDataType> data_types() {
  if (std::is_same_v<Real, Bfloat16>) return {CUDA_R_16BF, CUDA_C_16BF};
  if (std::is_same_v<Real, Float16>) return {CUDA_R_16F, CUDA_C_16F};
  if (std::is_same_v<Real, float>) return {CUDA_R_32F, CUDA_C_32F};
  return {CUDA_R_64F, CUDA_C_64F};
}

// With no `embed`, cuFFT's basic layout.
struct Side {
  Sizes embed;
  long long stride = 1;
  long long distance = 0;
};

struct Problem {
  Kind kind;
  Sizes n;
  long long batch = 1;
  bool is_in_place = false;
  Side in = {};
  Side out = {};
};

long long product(const Sizes& sizes) {
  long long all = 1;
  for (const long long size : sizes) all *= size;
  return all;
}

// Of a whole batch, in row-major order.
std::vector<Wide> plain_transform(std::vector<Wide> values, const Sizes& n, int sign) {
  size_t step = product(n);
  for (const size_t length : n) {
    step /= length;
    std::vector<Wide> roots(length);
    for (size_t k = 0; k < length; ++k)
      roots[k] = std::polar(1.0, sign * 2 * std::numbers::pi * double(k) / double(length));
    std::vector<Wide> next(values.size());
    for (size_t index = 0; index < values.size(); ++index) {
      const size_t k = index / step % length;
      for (size_t j = 0; j < length; ++j)
        next[index] += values[index - k * step + j * step] * roots[j * k % length];
    }
    values = next;
  }
  return values;
}

// Where each element of the whole batch lies, counted in real numbers; -1 for the half that symmetry gives.
Sizes places_of(const Problem& problem, Side side, bool is_real) {
  const long long half = problem.n.back() / 2 + 1;
  const long long kept = is_real || problem.kind == complex ? problem.n.back() : half;
  if (side.embed.empty()) {
    side.embed = problem.n;
    side.embed.back() = is_real && problem.is_in_place ? 2 * half : kept;
    side.stride = 1;
    side.distance = product(side.embed);
  }
  Sizes places(problem.batch * product(problem.n));
  for (long long index = 0; index < std::ssize(places); ++index) {
    long long rest = index;
    long long place = 0;
    long long step = side.stride;
    for (size_t axis = problem.n.size(); axis-- > 0; rest /= problem.n[axis], step *= side.embed[axis])
      place += rest % problem.n[axis] * step;
    places[index] = index % problem.n.back() < kept ? (place + rest * side.distance) * (is_real ? 1 : 2) : -1;
  }
  return places;
}

template <typename Real>
cufftResult make_plan(cufftHandle plan, Problem problem) {
  const auto [real, pair] = data_types<Real>();
  const auto embed = [](Side& side) { return side.embed.empty() ? nullptr : side.embed.data(); };
  size_t work = 0;
  return cufftXtMakePlanMany(plan, static_cast<int>(problem.n.size()), problem.n.data(), embed(problem.in),
                             problem.in.stride, problem.in.distance, problem.kind == from_real ? real : pair,
                             embed(problem.out), problem.out.stride, problem.out.distance,
                             problem.kind == to_real ? real : pair, problem.batch, &work, pair);
}

// How close the results are, and whether what lies between and after them is as it was.
template <typename Real>
std::string outcome(const Problem& problem, int sign, double tolerance) {
  constexpr double filler = 77;
  corpus::Random random{"fft"};
  std::vector<Wide> input = library::whole_numbers<Wide>(problem.batch * product(problem.n), random);
  if (problem.kind != complex) {
    for (Wide& value : input) value.imag(0);
  }
  if (problem.kind == to_real) input = plain_transform(input, problem.n, CUFFT_FORWARD);

  const Sizes from = places_of(problem, problem.in, problem.kind == from_real);
  const Sizes to = places_of(problem, problem.out, problem.kind == to_real);
  const std::vector<Real> blank(std::max(std::ranges::max(from), std::ranges::max(to)) + 8, Real(filler));
  std::vector<Real> memory = blank;
  for (size_t index = 0; index < from.size(); ++index) {
    if (from[index] < 0) continue;
    memory[from[index]] = Real(input[index].real());
    if (problem.kind != from_real) memory[from[index] + 1] = Real(input[index].imag());
  }
  // Signals that overlap have overwritten parts of each other.
  for (size_t index = 0; index < from.size() && problem.kind != to_real; ++index)
    input[index] = {double(memory[from[index]]),
                    problem.kind == complex ? double(memory[from[index] + 1]) : 0};
  const std::vector<Wide> all = plain_transform(input, problem.n, sign);

  const library::Operand<Real> source{memory};
  const library::Operand<Real> target = problem.is_in_place ? source : library::Operand<Real>{blank};
  cufftHandle plan = 0;
  PREPARE(cufftCreate(&plan));
  if (const cufftResult result = make_plan<Real>(plan, problem)) return words("planning gives", result);
  if (const cufftResult result = cufftXtExec(plan, source.get(), target.get(), sign))
    return words("gives", result);
  memory = target.read();
  PREPARE(cufftDestroy(plan));

  std::vector<Wide> seen;
  std::vector<Wide> expected;
  const auto take = [&](long long place) { return double(std::exchange(memory[place], Real(filler))); };
  for (size_t index = 0; index < to.size(); ++index) {
    if (to[index] < 0) continue;
    seen.emplace_back(take(to[index]), problem.kind == to_real ? 0 : take(to[index] + 1));
    expected.push_back(all[index]);
  }
  // A real transform in place leaves parts of its input, or of its scratch, in the padding.
  const bool is_padding_kept = problem.kind == complex || !problem.is_in_place;
  const std::string closeness = library::closeness(seen, expected, tolerance);
  return is_padding_kept ? words(closeness, memory == blank ? "and no more" : "and the padding") : closeness;
}

std::string label(const Problem& problem) {
  std::string text = problem.kind == complex ? "C2C" : problem.kind == from_real ? "R2C" : "C2R";
  for (const long long length : problem.n) text = words(text, length);
  return words(text, "batch", problem.batch, problem.is_in_place ? "in place" : "out of place");
}

void observe_all(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) {
    const int sign = problem.kind == to_real ? CUFFT_INVERSE : CUFFT_FORWARD;
    observe(label(problem),
            words(outcome<float>(problem, sign, 2e-6), "/",
                  outcome<double>(problem, problem.kind == complex ? CUFFT_INVERSE : sign, 1e-13)));
  }
}

void observe_basic(const std::vector<Sizes>& shapes) {
  for (const Sizes& n : shapes) {
    for (const Kind kind : {complex, from_real, to_real}) observe_all({{kind, n, 3}, {kind, n, 2, true}});
  }
}

}  // namespace

COMPAT_CASE("transform/one dimension, of smooth and of prime lengths") {
  observe_basic({{1}, {2}, {64}, {105}, {262}});
}

COMPAT_CASE("transform/two and three dimensions") { observe_basic({{6, 9}, {1, 8}, {5, 1}, {4, 3, 10}}); }

COMPAT_CASE("transform/advanced layouts leave their gaps alone") {
  observe_all({
      {complex, {12}, 3, false, {{12}, 3, 1}, {{12}, 2, 30}},
      {complex, {12}, 3, true, {{12}, 3, 1}, {{12}, 3, 1}},
      {complex, {4, 6}, 2, false, {{5, 8}, 2, 90}, {{4, 7}, 1, 31}},
      {complex, {3, 4, 5}, 2, false, {{1, 5, 6}, 1, 100}, {{1, 4, 5}, 2, 1}},
      {complex, {8}, 4, false, {{8}, 1, 2}, {{8}, 1, 8}},
      {complex, {8}, 2, false, {{}, 5, 3}, {{}, 7, 1}},
      {from_real, {9}, 3, false, {{9}, 3, 1}, {{5}, 1, 7}},
      {from_real, {16}, 5, false, {{16}, 1, 4}, {{9}, 1, 9}},
      {from_real, {4, 6}, 2, false, {{4, 8}, 1, 40}, {{4, 5}, 2, 44}},
      {from_real, {4, 6}, 2, true, {{4, 8}, 1, 32}, {{4, 4}, 1, 16}},
      {to_real, {10}, 2, false, {{6}, 2, 1}, {{10}, 3, 40}},
      {to_real, {4, 7}, 2, false, {{4, 6}, 1, 30}, {{4, 9}, 1, 40}},
      {to_real, {4, 6}, 2, true, {{4, 4}, 1, 16}, {{4, 8}, 1, 32}},
  });
}

COMPAT_CASE("transform/16-bit types take powers of two") {
  const Problem problems[] = {
      {complex, {32}, 2}, {complex, {4, 8}}, {from_real, {16}, 2}, {to_real, {16}, 2}, {complex, {12}}};
  for (const Problem& problem : problems) {
    const int sign = problem.kind == to_real ? CUFFT_INVERSE : CUFFT_FORWARD;
    observe(label(problem),
            words(outcome<Float16>(problem, sign, 5e-3), "/", outcome<Bfloat16>(problem, sign, 4e-2)));
  }
}

COMPAT_CASE("transform/a long prime length comes back") {
  constexpr int length = 65537;
  corpus::Random random{"prime"};
  std::vector<Wide> values = library::whole_numbers<Wide>(length, random);
  const library::Operand<Wide> data{values};
  auto* const first = data.get<cufftDoubleComplex>();
  cufftHandle plan = 0;
  OBSERVE(cufftPlan1d(&plan, length, CUFFT_Z2Z, 1));
  OBSERVE(cufftExecZ2Z(plan, first, first, CUFFT_FORWARD));
  OBSERVE(cufftExecZ2Z(plan, first, first, CUFFT_INVERSE));
  for (Wide& value : values) value *= length;
  OBSERVE(library::closeness(data.read(), values, 1e-13));
}
