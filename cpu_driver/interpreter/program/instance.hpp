// A program in one context: its own copy of each variable, except the managed ones, which all contexts share.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cpu_driver/interpreter/lanes.hpp"
#include "cpu_driver/interpreter/program/program.hpp"

namespace opencudart::cpu {

// Memory that kernels may use for as long as `owner` is held.
struct Storage {
  CUdeviceptr address = 0;
  std::byte* host = nullptr;  // The same bytes, where the driver itself can touch them.
  std::shared_ptr<void> owner;
};

// Gives managed memory for a managed variable and device memory for any other. Throws if there is none.
using AllocateVariable = std::function<Storage(const Variable&)>;

// The address of a managed variable. The first call for a program allocates them all; the program keeps them,
// so they need no context and survive a reset.
[[nodiscard]] CUdeviceptr managed_address(const Program& program, size_t variable,
                                          const AllocateVariable& allocate);

class Instance {
 public:
  // Allocates the variables and gives them their initial values.
  Instance(std::shared_ptr<const Program> program, const AllocateVariable& allocate);

  [[nodiscard]] const Program& program() const { return *program_; }
  [[nodiscard]] std::weak_ptr<const Program> weak_program() const { return program_; }
  [[nodiscard]] CUdeviceptr address_of(size_t variable) const { return variables_[variable].address; }
  [[nodiscard]] bool is_constant(CUdeviceptr address) const;
  // A constant's address of 32 bits is the low half of its whole one.
  [[nodiscard]] CUdeviceptr constant_address(uint32_t low_bits) const;

  // The rows of Bank::instance, which the first caller's `make` gives.
  [[nodiscard]] std::byte* bank(const std::function<Buffer()>& make) const;

 private:
  std::shared_ptr<const Program> program_;
  std::vector<Storage> variables_;
  std::map<CUdeviceptr, CUdeviceptr> constants_;  // From the end of each constant variable to its start.
  mutable std::mutex bank_mutex_;
  mutable Buffer bank_;
};

}  // namespace opencudart::cpu
