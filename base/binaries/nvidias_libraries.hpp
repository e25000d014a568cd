// How NVIDIA's own libraries, and its runtime, are told from a program's files.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace opencudart {

// How their names start, after "lib".
inline constexpr auto nvidias_libraries = std::to_array<std::string_view>(
    {"cublas",   "cudnn",    "cudss",      "cufft",    "cufile", "cupti",   "curand",
     "cusolver", "cusparse", "custatevec", "cutensor", "nccl",   "npp",     "nvblas",
     "nvcomp",   "nvcuvid",  "nvidia-",    "nvinfer",  "nvjpeg", "nvoptix", "nvshmem"});

// For a SONAME, or a file's name without its folder.
inline bool is_nvidias_library(std::string_view name) {
  return name.starts_with("lib") && std::ranges::any_of(nvidias_libraries, [&](std::string_view stem) {
           return name.substr(3).starts_with(stem);
         });
}

// NVIDIA's runtime aligns its thread-local storage so, and with it that of any file that it is linked into.
// Little else does, and a file that does not holds no copy of it.
inline constexpr size_t nvidias_thread_storage_alignment = 4096;

}  // namespace opencudart
