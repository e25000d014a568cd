// The name and the description of each error code. Both are part of CUDA's interface: programs match on them.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <optional>

namespace opencudart {

struct ErrorText {
  const char* name;
  const char* description;
};

ErrorText text_of(cudaError_t code);
std::optional<ErrorText> text_of(CUresult code);

}  // namespace opencudart
