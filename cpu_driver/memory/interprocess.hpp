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

// Where memory that is passed as a file descriptor may lie, and the purpose of such a file. Processes may
// number the devices differently.
std::vector<CUmemLocation> places_to_share();
std::string purpose_at(std::string_view what, const CUmemLocation& place);

// The first time, it waits for the device's work and gives up the lock meanwhile.
MemoryTicket export_memory(const Allocation& allocation);

// Each import is closed by itself, though those of one ticket have one address.
// That of a pool belongs to no context, and may be the process's own.
Address import_memory(const MemoryTicket& ticket, CUdevice device, const Context* context);
void close_imported_memory(const Allocation& allocation);
// The same, for that of a pool.
void free_imported_memory(const Allocation& allocation);

}  // namespace opencudart::cpu
