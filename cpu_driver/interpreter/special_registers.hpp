// The special registers whose values hold still while a thread runs.
#pragma once

#include "cpu_driver/interpreter/code.hpp"

namespace opencudart::cpu {

class Grid;

struct SpecialRegister {
  struct Query {
    const Grid& grid;
    uint32_t axis = 0;
    Extent block{};       // Only in the block's bank.
    unsigned thread = 0;  // Only in the warp's.
  };

  // How one of the warp's bank differs between its lanes.
  enum class InWarp : uint8_t { anyhow, same, lane, thread_index };

  std::string_view name;
  Bank bank;
  uint64_t (*value)(const Query&);
  bool has_axes = false;
  InWarp in_warp = InWarp::anyhow;
};

// Null if there is none of that name.
[[nodiscard]] const SpecialRegister* find_special_register(std::string_view name);

}  // namespace opencudart::cpu
