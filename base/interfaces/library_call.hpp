// How the CPU driver runs the work of our cuBLAS and its like.
//
// A library launches a kernel whose name starts with the prefix, and whose one parameter is a LibraryCall.
// The driver calls its function in place of running the kernel. So the work is ordered, captured, traced and
// timed as any launch is, and a graph keeps its own copy of the arguments.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace opencudart {

inline constexpr std::string_view library_kernel_prefix = "opencudart_library_";

// Rows of bytes in memory that the device can reach.
struct LibraryOperand {
  enum class Use : uint8_t { read, write, update };

  const char* name;  // The manual's, for reports.
  Use use;
  uint64_t address;
  uint64_t row_size;
  uint64_t rows = 1;
  uint64_t pitch = 0;
};

class LibraryDevice {
 public:
  // Checks the bounds, and tells the checkers. Null after a fault, which has been reported.
  virtual std::byte* locate(const LibraryOperand& operand) noexcept = 0;
  // For data that is wrong in some other way. It faults as an illegal address does.
  virtual void fail(const char* why) noexcept = 0;

 protected:
  ~LibraryDevice() = default;
};

struct LibraryCall {
  void (*run)(const LibraryCall& call, LibraryDevice& device) noexcept;
  alignas(16) std::array<std::byte, 1008> arguments;
};

}  // namespace opencudart
