// A vector clock with room for every thread of a grid. It is a tree that is never changed, so a copy costs
// nothing, and a join costs only as much as the two differ.
#pragma once

#include <cstdint>
#include <memory>

namespace opencudart::cpu::checkers {

using Time = uint32_t;

class Clock {
 public:
  using Key = uint64_t;  // Below 2^63.

  // All that the key's owner did before that time is known. 0 if nothing is.
  [[nodiscard]] Time at(Key key) const;
  void raise(Key key, Time time);
  void join(const Clock& other);

  [[nodiscard]] bool is_empty() const { return root_ == nullptr; }
  // The same for two clocks that both exist only if they are equal.
  [[nodiscard]] const void* identity() const { return root_.get(); }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace opencudart::cpu::checkers
