// OpenBLAS and LAPACK, which are loaded when work first needs them.
#pragma once

#include "cpu_libraries/common/numbers.hpp"
#include "cpu_libraries/numerics/routines.hpp"

namespace opencudart::libraries {

// Call it only from work that is running: OpenBLAS's threads then take none of the program's signals.
// Its sizes have 32 bits.
const Routines& numerics();

// CBLAS takes a complex scalar by its address.
template <typename T>
auto cblas_scalar(const T& value) {
  if constexpr (is_complex<T>) {
    return &value;
  } else {
    return value;
  }
}

}  // namespace opencudart::libraries
