#include "cpu_libraries/numerics/routines.hpp"

#include <algorithm>
#include <cstdlib>

const opencudart::libraries::Routines* opencudart_routines(int threads) {
  static constexpr opencudart::libraries::Routines routines{
#define ROUTINE(name) &::name,
#include "cpu_libraries/numerics/blas_routines.inc"
#include "cpu_libraries/numerics/lapack_routines.inc"
  };
  openblas_set_num_threads(threads);
  return &routines;
}

// All that LAPACK needs of Fortran's runtime library. Its strings are padded with spaces.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void _gfortran_concat_string(size_t size, char* to, size_t first_size, const char* first,
                                        size_t second_size, const char* second) {
  std::fill_n(to, size, ' ');
  char* const rest = std::copy_n(first, std::min(size, first_size), to);
  std::copy_n(second, std::min<size_t>(to + size - rest, second_size), rest);
}
