// The IR's operands. Each is a row of 32 values, one for each lane of a warp, and a predicate is one mask.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "cpu_driver/ptx/passes/register_packing.hpp"

namespace opencudart::cpu {

struct SpecialRegister;
using ptx::Width;

// Even a literal is a row, so one handler serves all kinds. Only registers are written; the other banks are
// filled once for a launch, for a block, or for a warp's position in its block. The literals and addresses of
// Code::callees are too many to fill for each launch, so an instance keeps them. The last bank is for an
// observer that runs an op on values of its own.
enum class Bank : uint32_t { registers, launch, block, warp, instance, observer };
inline constexpr size_t bank_count = 6;

// A virtual register, or a row in one of the other banks.
struct Value {
  Width width = Width::word;
  Bank bank = Bank::registers;
  uint32_t index = 0;  // The register's number, or the row's offset.

  [[nodiscard]] bool is_register() const { return bank == Bank::registers; }
  bool operator==(const Value&) const = default;
};
using Values = std::vector<Value>;

// What fills a row outside the registers.
struct Invariant {
  enum class Kind : uint8_t {
    literal,
    parameter,         // `size` bytes at `index`, zero-extended.
    signed_parameter,  // The same, sign-extended.
    variable,          // The address of Program::variables()[index], plus `value`.
    dynamic_shared,    // Its address, plus `value`.
    special,           // `index` is the axis.
  };

  Kind kind = Kind::literal;
  Width width = Width::word;
  uint8_t size = 0;
  uint32_t index = 0;
  uint64_t value = 0;
  const SpecialRegister* special = nullptr;
  std::string_view name;  // Of a special register.

  auto operator<=>(const Invariant&) const = default;
};

struct BankLayout {
  std::vector<std::pair<uint32_t, Invariant>> rows;  // Each with its offset.
  uint32_t size = 0;

  [[nodiscard]] const Invariant& at(uint32_t offset) const {
    return std::ranges::lower_bound(rows, offset, {}, [](const auto& row) { return row.first; })->second;
  }
};
using Banks = std::array<BankLayout, bank_count>;

}  // namespace opencudart::cpu
