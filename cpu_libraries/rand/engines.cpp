// Seeding and skipping ahead. XORWOW and MRG32k3a are linear, so n steps are a product with the nth power of
// one step's matrix. The constants that scramble a seed are cuRAND's.
#include "cpu_libraries/rand/engines.hpp"

#include <algorithm>
#include <bit>

namespace opencudart::libraries::rand {
namespace {

uint32_t low(uint64_t value) { return static_cast<uint32_t>(value); }
uint32_t high(uint64_t value) { return static_cast<uint32_t>(value >> 32); }

// A linear map, kept as the image of each basis vector. `Map::operator()` applies it.
template <typename Map>
Map squared(const Map& map) {
  Map result = map;
  for (auto& column : result.columns) column = map(column);
  return result;
}

template <typename Map>
Map squared(Map map, int times) {
  while (times-- > 0) map = squared(map);
  return map;
}

template <typename Map, typename Vector>
Vector applied(Map map, uint64_t times, Vector vector) {
  for (; times != 0; times >>= 1, map = squared(map)) {
    if ((times & 1) != 0) vector = map(vector);
  }
  return vector;
}

// Over the field of two elements. It starts as one step.
struct XorshiftMap {
  using Vector = decltype(Xorwow::x);

  std::array<Vector, 160> columns;

  XorshiftMap() {
    for (size_t bit = 0; bit < columns.size(); ++bit) {
      Xorwow unit{};
      unit.x[bit / 32] = 1U << bit % 32;
      unit.next();
      columns[bit] = unit.x;
    }
  }

  Vector operator()(const Vector& vector) const {
    Vector sum{};
    for (size_t word = 0; word < vector.size(); ++word) {
      for (uint32_t bits = vector[word]; bits != 0; bits &= bits - 1) {
        const Vector& column = columns[word * 32 + std::countr_zero(bits)];
        for (size_t row = 0; row < sum.size(); ++row) sum[row] ^= column[row];
      }
    }
    return sum;
  }
};

// Over the integers modulo the recurrence's prime. It starts as one step.
template <const Mrg32k3a::Recurrence& recurrence>
struct RecurrenceMap {
  using Vector = std::array<uint32_t, 3>;

  std::array<Vector, 3> columns{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  RecurrenceMap() {
    for (Vector& column : columns) recurrence.step(column);
  }

  Vector operator()(const Vector& vector) const {
    Vector sum{};
    for (size_t row = 0; row < 3; ++row) {
      for (size_t k = 0; k < 3; ++k)
        sum[row] = (sum[row] + uint64_t{columns[k][row]} * vector[k]) % recurrence.modulus;
    }
    return sum;
  }
};

template <const Mrg32k3a::Recurrence& recurrence>
void start_component(std::span<Mrg32k3a> lanes, std::array<uint32_t, 3> Mrg32k3a::* component,
                     std::array<uint32_t, 3> state, uint64_t turns) {
  using Map = RecurrenceMap<recurrence>;
  const Map to_next_lane = squared(Map{}, 76);
  for (uint32_t& value : state) value = uint64_t{12345} * value % recurrence.modulus;
  state = applied(Map{}, turns, state);
  for (Mrg32k3a& lane : lanes) {
    lane.*component = state;
    state = to_next_lane(state);
  }
}

}  // namespace

void Xorwow::start(std::span<Xorwow> lanes, uint64_t seed, uint64_t turns) {
  static const XorshiftMap to_next_lane = squared(XorshiftMap{}, 67);
  const uint32_t a = 1099087573U * (low(seed) ^ 0xaad26b49);
  const uint32_t b = 2591861531U * (high(seed) ^ 0xf7dcefdd);
  Xorwow state{{123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a}, 6615241 + a + b};
  state.x = applied(XorshiftMap{}, turns, state.x);
  state.weyl += low(turns) * weyl_step;  // Its period divides 2^67, so all lanes share it.
  for (Xorwow& lane : lanes) {
    lane = state;
    state.x = to_next_lane(state.x);
  }
}

void Mrg32k3a::start(std::span<Mrg32k3a> lanes, uint64_t seed, uint64_t turns) {
  const uint32_t a = seed == 0 ? 1 : low(seed) ^ 0x55555555;
  const uint32_t b = seed == 0 ? 1 : high(seed) ^ 0xaaaaaaaa;
  std::ranges::fill(lanes, Mrg32k3a{});
  start_component<first>(lanes, &Mrg32k3a::x, {a, b, a}, turns);
  start_component<second>(lanes, &Mrg32k3a::y, {b, a, b}, turns);
}

void Philox::start(std::span<Philox> lanes, uint64_t seed, uint64_t turns) {
  for (size_t index = 0; index < lanes.size(); ++index)
    lanes[index] = {seed, turns * words_per_turn, index, {}};
}

void Philox::encrypt() {
  std::array<uint32_t, 4> x{low(position / 4), high(position / 4), low(subsequence), high(subsequence)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t a = uint64_t{0xd2511f53} * x[0];
    const uint64_t b = uint64_t{0xcd9e8d57} * x[2];
    x = {high(b) ^ x[1] ^ (low(key) + round * 0x9e3779b9), low(b),
         high(a) ^ x[3] ^ (high(key) + round * 0xbb67ae85), low(a)};
  }
  block = x;
}

}  // namespace opencudart::libraries::rand
