// Device memory that one process has allocated and others use.
#pragma once

#include "cpu_driver/core/shared_file.hpp"
#include "cpu_driver/memory/memory.hpp"

namespace opencudart::cpu {

// What a CUipcMemHandle holds.
struct MemoryTicket {
  SharedFile::Name file;
  std::uint64_t offset;
  std::uint64_t size;
};

// The first time, it waits for the device's work and gives up the lock meanwhile.
MemoryTicket export_memory(const Allocation& allocation);

// Each import is closed by itself, though those of one ticket have one address.
Address import_memory(const MemoryTicket& ticket, const Context& context);
void close_imported_memory(const Allocation& allocation);

}  // namespace opencudart::cpu
