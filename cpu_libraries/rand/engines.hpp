// The pseudorandom algorithms. Each object is one lane: a subsequence, which one GPU thread would run.
//
// `start` puts lane i at the start of subsequence i of the seed's sequence, and then `turns` turns on. In a
// turn, a lane gives `words_per_turn` words.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace opencudart::libraries::rand {

// Normals are made in pairs. A lane that needed only one keeps the other for its next such turn.
using SpareNormal = std::optional<float>;

// Marsaglia, "Xorshift RNGs", 2003. Subsequences are 2^67 apart.
struct Xorwow {
  static constexpr unsigned words_per_turn = 1;
  static constexpr uint32_t weyl_step = 362437;

  std::array<uint32_t, 5> x;
  uint32_t weyl;
  SpareNormal spare = {};

  static void start(std::span<Xorwow> lanes, uint64_t seed, uint64_t turns);

  uint32_t next() {
    const uint32_t t = x[0] ^ x[0] >> 2;
    x = {x[1], x[2], x[3], x[4], x[4] ^ x[4] << 4 ^ t ^ t << 1};
    return x[4] + (weyl += weyl_step);
  }
};

// L'Ecuyer, "Good parameters and implementations for combined multiple recursive random number generators",
// 1999. Subsequences are 2^76 apart.
struct Mrg32k3a {
  static constexpr unsigned words_per_turn = 1;

  struct Recurrence {
    uint64_t modulus;
    std::array<int64_t, 3> factors;  // The oldest value's is first.

    uint32_t step(std::array<uint32_t, 3>& last) const {
      const auto m = static_cast<int64_t>(modulus);
      const int64_t sum = (factors[0] * last[0] + factors[1] * last[1] + factors[2] * last[2]) % m;
      last = {last[1], last[2], static_cast<uint32_t>(sum < 0 ? sum + m : sum)};
      return last[2];
    }
  };
  static constexpr Recurrence first{4294967087, {-810728, 1403580, 0}};
  static constexpr Recurrence second{4294944443, {-1370589, 0, 527612}};

  std::array<uint32_t, 3> x;
  std::array<uint32_t, 3> y;
  SpareNormal spare = {};

  static void start(std::span<Mrg32k3a> lanes, uint64_t seed, uint64_t turns);

  // From 1 to the first modulus.
  uint32_t next_residue() {
    const uint32_t a = first.step(x);
    const uint32_t b = second.step(y);
    return a > b ? a - b : a + first.modulus - b;
  }

  // Stretched over 32 bits, by cuRAND's factor.
  uint32_t next() { return static_cast<uint32_t>(next_residue() * 1.000000048662); }
};

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011. The
// key is the seed, and the counter's upper half is the subsequence.
struct Philox {
  static constexpr unsigned words_per_turn = 4;

  uint64_t key;
  uint64_t position;  // In words.
  uint64_t subsequence;
  std::array<uint32_t, 4> block;

  static void start(std::span<Philox> lanes, uint64_t seed, uint64_t turns);

  uint32_t next() {
    if (position % 4 == 0) encrypt();
    return block[position++ % 4];
  }

 private:
  void encrypt();
};

}  // namespace opencudart::libraries::rand
