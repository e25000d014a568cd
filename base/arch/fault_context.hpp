// What a handler of SIGSEGV can learn of the access that faulted.
#pragma once

#include <ucontext.h>

#include <bit>

namespace opencudart::arch {

struct Fault {
  const void* instruction;
  bool writes;
};

// From the handler's third argument.
inline Fault fault_in(const void* context) {
  const auto& registers = static_cast<const ucontext_t*>(context)->uc_mcontext.gregs;
  return {std::bit_cast<const void*>(registers[REG_RIP]), (registers[REG_ERR] & 2) != 0};
}

}  // namespace opencudart::arch
