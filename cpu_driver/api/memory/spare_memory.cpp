// The library has a C++ runtime of its own, so its new and delete serve nobody else.
#include "cpu_driver/api/memory/spare_memory.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <new>

namespace opencudart::cpu {
namespace {

// Larger requests are for data, and their makers expect them to fail.
constexpr std::size_t largest_request = std::size_t{64} << 10;

// Its pages cost nothing until they are touched. None is used twice, which needs no lock.
constinit std::max_align_t stock[(std::size_t{4} << 20) / sizeof(std::max_align_t)]{};
constinit std::atomic<std::size_t> used = 0;

[[maybe_unused]] void* take_from_stock(std::size_t size) {
  if (size > largest_request) throw std::bad_alloc{};
  const std::size_t count = size / sizeof *stock + 1;
  const std::size_t first = used.fetch_add(count, std::memory_order_relaxed);
  if (first + count > std::size(stock)) throw std::bad_alloc{};
  return stock + first;
}

[[maybe_unused]] bool is_in_stock(const void* memory) {
  return reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(stock) < sizeof stock;
}

}  // namespace

bool is_out_of_memory() {
  if (used.load(std::memory_order_relaxed) < std::size(stock) / 2) return false;
  void* volatile trial = std::malloc(largest_request);  // The compiler would take success for granted.
  const bool failed = trial == nullptr;
  std::free(trial);
  return failed;
}

}  // namespace opencudart::cpu

// A sanitizer must see new and delete.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

void* operator new(std::size_t size) {
  void* memory = std::malloc(size);
  return memory != nullptr ? memory : opencudart::cpu::take_from_stock(size);
}

void operator delete(void* memory) noexcept {
  if (!opencudart::cpu::is_in_stock(memory)) std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

#endif
