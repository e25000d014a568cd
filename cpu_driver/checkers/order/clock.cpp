// A Patricia tree, with the highest bit first.
#include "cpu_driver/checkers/order/clock.hpp"

#include <array>
#include <bit>

namespace opencudart::cpu::checkers {

using Tree = std::shared_ptr<const Clock::Node>;

struct Clock::Node {
  Key prefix;  // A leaf's key. A branch's keys agree with it above `bit`.
  Key bit;     // 0 for a leaf.
  Time time;
  uint64_t digest;  // Of all keys and times beneath. Equal clocks often come about apart, and share no nodes.
  std::array<Tree, 2> sides;

  [[nodiscard]] bool spans(Key key) const { return (key & ~(2 * bit - 1)) == prefix; }
  [[nodiscard]] size_t side_of(Key key) const { return (key & bit) != 0 ? 1 : 0; }
};

namespace {

uint64_t scrambled(uint64_t value) {
  for (int round = 0; round < 2; ++round) value = (value ^ value >> 31) * 0xd6e8'feb8'6659'fd93;
  return value ^ value >> 31;
}

Tree branch(Clock::Key prefix, Clock::Key bit, std::array<Tree, 2> sides) {
  const uint64_t digest = sides[0]->digest + sides[1]->digest;
  return std::make_shared<const Clock::Node>(Clock::Node{prefix, bit, 0, digest, std::move(sides)});
}

// Where both will do it gives `other`, so that clocks which keep meeting come to share their nodes.
Tree merged(const Tree& one, const Tree& other) {
  if (one == other || one == nullptr) return other;
  if (other == nullptr) return one;
  if (one->digest == other->digest) return other;
  if (one->bit == other->bit && one->prefix == other->prefix) {
    if (one->bit == 0) return one->time > other->time ? one : other;
    std::array sides{merged(one->sides[0], other->sides[0]), merged(one->sides[1], other->sides[1])};
    return sides == other->sides ? other
           : sides == one->sides ? one
                                 : branch(one->prefix, one->bit, std::move(sides));
  }
  const bool is_one_wider = one->bit > other->bit;
  const Tree& wide = is_one_wider ? one : other;
  const Tree& narrow = is_one_wider ? other : one;
  if (wide->bit != narrow->bit && wide->spans(narrow->prefix)) {
    std::array sides = wide->sides;
    Tree& side = sides[wide->side_of(narrow->prefix)];
    side = is_one_wider ? merged(side, narrow) : merged(narrow, side);
    return sides == wide->sides ? wide : branch(wide->prefix, wide->bit, std::move(sides));
  }
  const Clock::Key bit = std::bit_floor(one->prefix ^ other->prefix);
  return branch(one->prefix & ~(2 * bit - 1), bit,
                (one->prefix & bit) == 0 ? std::array{one, other} : std::array{other, one});
}

}  // namespace

Time Clock::at(Key key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->sides[node->side_of(key)].get();
  return node != nullptr && node->prefix == key ? node->time : 0;
}

void Clock::raise(Key key, Time time) {
  if (at(key) < time)
    root_ = merged(root_, std::make_shared<const Node>(Node{key, 0, time, scrambled(scrambled(key) + time)}));
}

void Clock::join(const Clock& other) { root_ = merged(root_, other.root_); }

}  // namespace opencudart::cpu::checkers
