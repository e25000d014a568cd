// Pools that other processes can import. The pool's file is only a token: each block is shared by itself.
#include <fcntl.h>

#include <cstring>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/memory/interprocess.hpp"
#include "cpu_driver/memory/pool.hpp"

using namespace opencudart::cpu;

namespace {

constexpr CUmemAllocationHandleType as_file = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

struct BlockTicket {
  MemoryTicket memory;
  std::uint64_t pool;  // Its token's inode.
};
static_assert(sizeof(BlockTicket) <= sizeof(CUmemPoolPtrExportData));

}  // namespace

CUresult cuMemPoolExportToShareableHandle(void* descriptor, CUmemoryPool handle,
                                          CUmemAllocationHandleType type, unsigned long long flags) {
  return enter([&] {
    int& result = required(static_cast<int*>(descriptor));
    Pool& pool = *lookup<Pool>(handle);
    require_flags(flags, 0);
    require(type == as_file && pool.properties.handleTypes == as_file && !pool.is_imported,
            "the pool was not created here for that type of handle");
    if (!pool.token) pool.token = SharedFile::create(purpose_at("pool", pool.properties.location), 0);
    result = fcntl(pool.token->descriptor(), F_DUPFD_CLOEXEC, 0);
    require(result >= 0, CUDA_ERROR_OPERATING_SYSTEM, "the process has too many open files");
  });
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool* handle, void* descriptor,
                                            CUmemAllocationHandleType type, unsigned long long flags) {
  return enter([&] {
    CUmemoryPool& result = required(handle);
    require_flags(flags, 0);
    require(type == as_file, "only a file descriptor can be imported");
    for (const CUmemLocation& place : places_to_share()) {
      if (auto token =
              SharedFile::duplicate(purpose_at("pool", place), static_cast<int>(as_address(descriptor)))) {
        const auto pool =
            std::make_shared<Pool>(CUmemPoolProps{CU_MEM_ALLOCATION_TYPE_PINNED, as_file, place});
        pool->is_imported = true;
        pool->token = std::move(token);
        result = publish(pool);
        return;
      }
    }
    refuse(CUDA_ERROR_UNKNOWN, "the file is not the exported pool of a device that is visible here");
  });
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address) {
  return enter([&] {
    CUmemPoolPtrExportData& result = required(data);
    const Allocation block = memory_starting_at(address);
    const PoolPtr pool = block.kind == MemoryKind::pool ? pool_of(block) : nullptr;
    require(pool && pool->token, "the memory is not from a pool that has been exported");
    const BlockTicket ticket{export_memory(block), pool->token->name().inode};
    result = {};
    std::memcpy(&result, &ticket, sizeof ticket);
  });
}

CUresult cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool handle, CUmemPoolPtrExportData* data) {
  return enter([&] {
    CUdeviceptr& result = required(address);
    const Pool& pool = *lookup<Pool>(handle);
    BlockTicket ticket{};
    std::memcpy(&ticket, &required(data), sizeof ticket);
    require(pool.is_imported && ticket.pool == pool.token->name().inode,
            "the block is not from that imported pool");
    result = import_memory(ticket.memory, pool.properties.location.id, nullptr);
    allocations().set_access(result, pool.access().readers, pool.access().writers);
  });
}
