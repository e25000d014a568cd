// An op while it is being built, before registers have places and branches have distances.
#pragma once

#include <optional>
#include <vector>

#include "cpu_driver/interpreter/code.hpp"

namespace opencudart::cpu {

// A virtual register, or a row in one of the other banks.
struct Value {
  Width width = Width::word;
  Bank bank = Bank::registers;
  uint32_t index = 0;  // The register's number, or the row's offset.

  [[nodiscard]] bool is_register() const { return bank == Bank::registers; }
  bool operator==(const Value&) const = default;
};
using Values = std::vector<Value>;

struct Step {
  enum class Role : uint8_t {
    plain,
    copy,       // Its result is its source.
    schedules,  // It may change which lanes run.
    branch,     // It ends a block, and sends the lanes of its guard to the first successor.
    table,      // It ends a block, and is followed by a jump to each successor.
  };

  Op op;
  Values results;
  Values sources;
  std::optional<Value> guard;
  Role role = Role::plain;
  bool polls = false;         // A loop around it may be waiting for another thread.
  bool reads_memory = false;  // Its results may be another thread's doing.
  bool calls = false;
  Origin origin;
};

}  // namespace opencudart::cpu
