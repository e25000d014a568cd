// Facts about the processor. This folder holds all that a port from x86-64 would have to change.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace opencudart::arch {

inline constexpr std::string_view name = "x86-64";
inline constexpr uint16_t elf_machine = EM_X86_64;
inline constexpr const char* first_glibc_version = "GLIBC_2.2.5";  // That of its oldest symbols.

inline constexpr size_t cache_line_size = 64;
inline constexpr size_t page_size = 4096;
inline constexpr size_t huge_page_size = size_t{2} << 20;

// No pointer of a process reaches this address, unless the process asks the kernel for one that does.
inline constexpr uint64_t end_of_user_addresses = uint64_t{1} << 47;

// For each turn of a loop that waits for another core.
inline void pause() { __builtin_ia32_pause(); }

}  // namespace opencudart::arch
