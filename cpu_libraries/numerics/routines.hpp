// The routines of OpenBLAS and LAPACK that the libraries use. The process may have other copies of both, as
// NumPy's, so ours has no names outside its library and is reached through this table.
#pragma once

#include <complex>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <cblas.h>
#include <lapack.h>

namespace opencudart::libraries {

struct Routines {
#define ROUTINE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
#include "cpu_libraries/numerics/blas_routines.inc"
#include "cpu_libraries/numerics/lapack_routines.inc"
#undef ROUTINE
};

}  // namespace opencudart::libraries

extern "C" const opencudart::libraries::Routines* opencudart_routines(int threads);
