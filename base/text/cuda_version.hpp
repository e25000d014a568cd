// A version of CUDA as people write it.
#pragma once

#include <string>

namespace opencudart {

// "13.2" for 13020.
inline std::string cuda_version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

}  // namespace opencudart
