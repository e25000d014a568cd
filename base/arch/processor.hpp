// Facts about the processor, which is x86-64 or ARM64. This folder holds all that differs between the two.
#pragma once

#include <elf.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace opencudart::arch {

#if defined(__x86_64__)

inline constexpr std::string_view name = "x86-64";
inline constexpr uint16_t elf_machine = EM_X86_64;
inline constexpr const char* first_glibc_version = "GLIBC_2.2.5";  // That of its oldest symbols.
inline constexpr size_t cache_line_size = 64;
inline constexpr size_t largest_page_size = 4096;
inline constexpr unsigned address_bits = 47;
inline constexpr bool makes_negative_nans = true;  // As 0 / 0 does on a GPU.
using Float16 = _Float16;

inline size_t page_size() { return largest_page_size; }

// For each turn of a loop that waits for another core.
inline void pause() { __builtin_ia32_pause(); }

#elif defined(__aarch64__)

inline constexpr std::string_view name = "ARM64";
inline constexpr uint16_t elf_machine = EM_AARCH64;
inline constexpr const char* first_glibc_version = "GLIBC_2.17";
inline constexpr size_t cache_line_size = 128;  // Apple's. Most others have 64.
inline constexpr size_t largest_page_size = 65536;
inline constexpr unsigned address_bits = 48;
inline constexpr bool makes_negative_nans = false;
using Float16 = __fp16;

// 4, 16 or 64 KiB, as the kernel was built.
inline size_t page_size() { return static_cast<size_t>(getpagesize()); }

// `yield` takes no time on most cores, and this takes about as long as x86's `pause`.
inline void pause() { asm volatile("isb"); }

#else
#error "opencudart runs on x86-64 and ARM64"
#endif

// A multiple of every page size. Where a huge page is larger, ranges aligned to this just stay on small
// pages.
inline constexpr size_t huge_page_size = size_t{2} << 20;

// No pointer of a process reaches this address, unless the process asks the kernel for one that does.
inline constexpr uint64_t end_of_user_addresses = uint64_t{1} << address_bits;

}  // namespace opencudart::arch
