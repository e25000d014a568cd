// What is timed: each kernel's name, launch shape and arguments, which are the same for every side.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace bench {

// Every scalar and every element of an array has 32 bits.
using Words = std::vector<std::uint32_t>;

struct Argument {
  enum class Kind { scalar, input, integer_output, float_output };

  Kind kind;
  Words words;  // For an output, what it holds before each launch.

  [[nodiscard]] bool is_output() const { return kind == Kind::integer_output || kind == Kind::float_output; }
  [[nodiscard]] std::size_t bytes() const { return words.size() * sizeof(std::uint32_t); }
};

struct Workload {
  std::array<unsigned, 2> grid;  // In blocks.
  std::array<unsigned, 2> block;
  std::vector<Argument> arguments;
};

// Workloads are made one at a time, since each side has its own copy of the arrays.
struct NamedWorkload {
  std::string_view name;                // Also that of the kernel, in all three languages.
  Workload (*make)(std::size_t scale);  // With about so many times the work.
};

std::span<const NamedWorkload> kernel_workloads();

// These two measure something other than a kernel's code, and stay out of the means.
extern const NamedWorkload sort_workload;
extern const NamedWorkload empty_workload;

}  // namespace bench
