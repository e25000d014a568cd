// Catches what a load throws, for tests to look at.
#pragma once

#include <string>

#include "base/binaries/load_error.hpp"

namespace opencudart::cpu::testing {

struct Refusal {
  CUresult code = CUDA_SUCCESS;
  std::string message;
};

template <typename Load>
Refusal refusal_of(const Load& load) {
  try {
    load();
  } catch (const LoadError& error) {
    return {error.code(), error.what()};
  }
  return {};
}

inline const std::string ptx_header = ".version 9.0\n.target sm_90\n.address_size 64\n";

}  // namespace opencudart::cpu::testing
