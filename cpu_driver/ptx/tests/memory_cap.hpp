// Lets the process map only so much more, while a test shows that a refusal comes before memory runs out.
#pragma once

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include "base/arch/processor.hpp"

namespace opencudart::cpu::testing {

// A sanitizer's allocator maps what it pleases, so there the cap does nothing.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

class MemoryCap {
 public:
  explicit MemoryCap(size_t mebibytes) {
    getrlimit(RLIMIT_AS, &before_);
    if (is_sanitized) return;
    size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    const rlimit cap{pages * arch::page_size() + (mebibytes << 20), before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &cap) == 0);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

}  // namespace opencudart::cpu::testing
