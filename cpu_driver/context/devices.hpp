// The devices that the driver presents, and their limits.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <optional>

namespace opencudart::cpu {

// What differs between compute capabilities.
struct Architecture {
  int capability;  // major * 10 + minor
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  int shared_bytes_per_multiprocessor;
  int reserved_shared_bytes;  // For each block.

  [[nodiscard]] bool has_clusters() const { return capability >= 90; }  // And tensor maps.
  [[nodiscard]] int most_shared_bytes() const {
    return capability < 70 ? 48 << 10 : shared_bytes_per_multiprocessor - reserved_shared_bytes;
  }
};

inline constexpr int warp_threads = 32;
inline constexpr int most_block_threads = 1024;
inline constexpr int default_shared_bytes = 48 << 10;
inline constexpr int multiprocessor_registers = 64 << 10;
// Few, because a cooperative launch keeps every block resident. The same on every host, so that programs
// which size their grids from it compute the same sums everywhere. Blocks run on all cores regardless.
inline constexpr int multiprocessors = 8;  // CUTLASS needs as many as a cluster has blocks.
inline constexpr int least_priority = 0;
inline constexpr int greatest_priority = -5;

struct Device {
  CUdevice ordinal;
  int slot;  // Its number before CUDA_VISIBLE_DEVICES was applied. It fixes the UUID and the PCI address.

  [[nodiscard]] CUuuid uuid() const;
  [[nodiscard]] int pci_bus() const;
};

// Reads the settings. Refuses if that leaves no device.
void discover_devices();

const Architecture& architecture();
int device_count();
const Device& device_at(CUdevice ordinal, CUresult otherwise = CUDA_ERROR_INVALID_DEVICE);

// Every device has as much. Pages are committed only when touched.
std::size_t total_memory();
std::size_t host_memory();  // The most that one pinned or managed allocation can have.
std::size_t free_memory(CUdevice device);

// Nothing for an attribute that does not exist.
std::optional<int> device_attribute(CUdevice_attribute attribute, const Device& device);
// An attribute that is the same on every device.
std::size_t device_limit(CUdevice_attribute attribute);

}  // namespace opencudart::cpu
