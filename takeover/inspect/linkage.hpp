// How a program or library gets its CUDA runtime.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/binaries/elf_file.hpp"

namespace opencudart::takeover {

struct Linkage {
  enum class Kind {
    none,
    dynamic,
    ours_inside,
    nvidias_inside,
    nvidias_library,  // cuBLAS and its like, which keep their own runtime and work beside us.
    is_a_runtime,
  };

  Kind kind = Kind::none;
  int major = 0;
};

Linkage linkage_of(const ElfFile& file);

// 12 for libcudart.so.12, for libcudart.so.12.9.79 and for the libcudart-9335f6a2.so.12 of a repaired wheel.
std::optional<int> major_of_runtime(std::string_view file_name);

// That of the runtime whose texts are among these constants, if any.
std::optional<int> major_by_texts(const std::vector<std::string_view>& constants);

// That of NVIDIA's runtime, if the file is one or has one inside.
std::optional<int> major_of_nvidias(const ElfFile& file);

// Whether a file names the runtime in its constants, as one that opens it with dlopen does. Reads all of
// them.
bool names_the_runtime(const ElfFile& file);

// One of NVIDIA's libraries that a file names in its constants, such as "cublas". Empty if there is none.
std::string_view nvidias_library_named_in(const ElfFile& file);

// Whether cuFFT is linked into a file statically. Unlike cuBLAS it works on our runtime, but it needs the
// private tables of NVIDIA's driver.
bool holds_static_cufft(const ElfFile& file);

// The CUDA version, as cudaRuntimeGetVersion gives it, of the copy of opencudart that a file holds.
std::optional<int> version_of_ours(const ElfFile& file);

}  // namespace opencudart::takeover
