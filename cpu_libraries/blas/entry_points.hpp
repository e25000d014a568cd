// How a routine's many entry points are defined, and the checks that their arguments share.
//
// A form is a macro that takes a name, the type of the sizes and the type of the elements. It is expanded for
// each of BLAS's letters, and again for each _64 name. The compiler holds each to the header's prototype.
#pragma once

#include "cpu_libraries/blas/handle.hpp"

// Defines `name`, whose first parameter is the handle. The body knows that as `it`.
#define ENTRY_POINT(name, parameters, ...)                                      \
  extern "C" cublasStatus_t name(cublasHandle_t handle, UNWRAPPED parameters) { \
    return enter([&] {                                                          \
      [[maybe_unused]] Handle& it = handle_of(handle);                          \
      __VA_ARGS__;                                                              \
    });                                                                         \
  }
#define UNWRAPPED(...) __VA_ARGS__

#define WITH_64(FORM, name, ...) \
  FORM(name, int __VA_OPT__(, ) __VA_ARGS__) FORM(name##_64, int64_t __VA_OPT__(, ) __VA_ARGS__)
#define ONLY_32(FORM, name, ...) FORM(name, int __VA_OPT__(, ) __VA_ARGS__)

// WIDTHS is one of the two above.
#define FOR_REAL(WIDTHS, FORM, name, ...)                       \
  WIDTHS(FORM, cublasS##name, float __VA_OPT__(, ) __VA_ARGS__) \
  WIDTHS(FORM, cublasD##name, double __VA_OPT__(, ) __VA_ARGS__)
#define FOR_COMPLEX(WIDTHS, FORM, name, ...)                        \
  WIDTHS(FORM, cublasC##name, cuComplex __VA_OPT__(, ) __VA_ARGS__) \
  WIDTHS(FORM, cublasZ##name, cuDoubleComplex __VA_OPT__(, ) __VA_ARGS__)
#define FOR_ALL(...) FOR_REAL(__VA_ARGS__) FOR_COMPLEX(__VA_ARGS__)

namespace opencudart::libraries::blas {

// For prototypes: the real type of T, and T itself.
template <typename T>
using Real = std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, cuComplex>, float, double>;
template <typename T>
using Same = T;

// Each refuses with CUBLAS_STATUS_INVALID_VALUE.
void require_valid(cublasOperation_t operation);
void require_valid(cublasFillMode_t uplo);
void require_valid(cublasDiagType_t diag);
void require_valid(cublasSideMode_t side);
// Its sizes are not negative, and its columns do not overlap.
void require_valid(const Matrix& matrix);
void require_count(const char* name, int64_t count);
void require_increment(const Matrix& vector);

template <typename... Arguments>
void require_all_valid(const Arguments&... arguments) {
  (require_valid(arguments), ...);
}

// For the Ex forms. It refuses with CUBLAS_STATUS_NOT_SUPPORTED.
void require_types(bool are_supported);

}  // namespace opencudart::libraries::blas
