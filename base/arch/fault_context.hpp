// What a handler of SIGSEGV can learn of the access that faulted.
#pragma once

#include <ucontext.h>

#include <bit>
#include <csignal>

namespace opencudart::arch {

struct Fault {
  const void* instruction;
  bool writes;
};

// From the handler's third argument.
inline Fault fault_in(const void* context) {
#ifdef __x86_64__
  const auto& registers = static_cast<const ucontext_t*>(context)->uc_mcontext.gregs;
  return {std::bit_cast<const void*>(registers[REG_RIP]), (registers[REG_ERR] & 2) != 0};
#else
  // The syndrome register is in one of the records that follow the general registers.
  const mcontext_t& state = static_cast<const ucontext_t*>(context)->uc_mcontext;
  const unsigned char* record = state.__reserved;
  const auto head = [&] { return *reinterpret_cast<const _aarch64_ctx*>(record); };
  while (head().magic != 0 && head().magic != ESR_MAGIC) record += head().size;
  constexpr unsigned write_not_read = 1 << 6;
  return {
      std::bit_cast<const void*>(state.pc),
      head().magic == ESR_MAGIC && (reinterpret_cast<const esr_context*>(record)->esr & write_not_read) != 0};
#endif
}

}  // namespace opencudart::arch
