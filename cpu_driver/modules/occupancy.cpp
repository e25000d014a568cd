// The limits on resident blocks: their number, their warps, their registers and their shared memory.
#include "cpu_driver/modules/occupancy.hpp"

#include <algorithm>

#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::size_t register_unit = 256;  // For each warp.
constexpr int register_files = 4;           // A warp's registers all lie in one of them.
constexpr std::size_t shared_unit = 128;

std::size_t fixed_shared_bytes(const Function& function) {
  return function.code.resources().static_shared_bytes +
         static_cast<std::size_t>(architecture().reserved_shared_bytes);
}

std::size_t dynamic_limit(const Function& function) {
  return function.attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

}  // namespace

int threads_with_registers(int thread_registers) {
  const std::size_t warp_registers =
      round_up(std::size_t{warp_threads} * std::max(thread_registers, 1), register_unit);
  return static_cast<int>(multiprocessor_registers / register_files / warp_registers) * register_files *
         warp_threads;
}

int resident_blocks(const Function& function, int block_threads, std::size_t dynamic_shared_bytes) {
  const Architecture& limits = architecture();
  // NVIDIA's figures take a limit of 0 to mean that none was set.
  const std::size_t allowed =
      dynamic_limit(function) != 0 ? dynamic_limit(function) : limits.most_shared_bytes();
  if (block_threads > most_block_threads || dynamic_shared_bytes > allowed) return 0;
  const std::size_t warps = round_up(block_threads, warp_threads) / warp_threads;
  const std::size_t shared = round_up(fixed_shared_bytes(function) + dynamic_shared_bytes, shared_unit);
  return static_cast<int>(
      std::min({static_cast<std::size_t>(limits.blocks_per_multiprocessor),
                limits.threads_per_multiprocessor / warp_threads / warps,
                threads_with_registers(function.code.resources().registers) / warp_threads / warps,
                limits.shared_bytes_per_multiprocessor / std::max<std::size_t>(shared, 1)}));
}

std::size_t spare_shared_bytes(const Function& function, int blocks) {
  const std::size_t share =
      architecture().shared_bytes_per_multiprocessor / blocks / shared_unit * shared_unit;
  // NVIDIA's driver does not count the reserved part here.
  const std::size_t fixed = function.code.resources().static_shared_bytes;
  return std::min(share - std::min(share, fixed), dynamic_limit(function));
}

}  // namespace opencudart::cpu
