// Calls a cuBLAS routine from a description of its parameters, so that one set of trials serves them all.
#pragma once

#include <cublas_v2.h>

#include <string>
#include <utility>
#include <vector>

namespace blas_case {

// What the matrix A holds.
enum class Data {
  whole,     // Small whole numbers, whose results are exact.
  divisors,  // 1 or 2 times a unit, so that a solution is exact too.
  rounded,   // A well-conditioned matrix that needs pivoting. Results are compared on a grid of 1/32.
};

// NVIDIA's cuBLAS reports a bad parameter on standard output, which is the transcript.
class Muted {
 public:
  Muted();
  Muted(const Muted&) = delete;
  Muted& operator=(const Muted&) = delete;
  ~Muted();

 private:
  int transcript_;
};

// Every parameter in cuBLAS is an integer or a pointer.
struct Function {
  void (*address)();
  cublasStatus_t (*caller)(void (*address)(), const int64_t* words);

  cublasStatus_t operator()(const std::vector<int64_t>& words) const {
    const Muted muted;
    return caller(address, words.data());
  }
};

struct Routine {
  std::string name;
  Function call;
  // Letters of typed_memory.hpp: for the inputs, the outputs, the scalars and the arithmetic. One may serve
  // all.
  std::string types;
  // Their names after the handle, which routine.cpp gives meanings to. "m=4" overrides a usual value.
  std::string parameters;
  Data data = Data::whole;
};

template <typename T>
T argument(int64_t word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <typename... Parameters>
Function taking_words(cublasStatus_t (*function)(Parameters...)) {
  return {reinterpret_cast<void (*)()>(function), [](void (*erased)(), const int64_t* words) {
            return [&]<size_t... place>(std::index_sequence<place...>) {
              return reinterpret_cast<decltype(function)>(erased)(argument<Parameters>(words[place])...);
            }(std::index_sequence_for<Parameters...>{});
          }};
}

cublasHandle_t new_handle();

// Every combination of options, in both pointer modes, and then zero scalars and sizes.
void observe_results(const std::vector<Routine>& routines);
// The status for each bad value of each parameter. The process must not have used CUDA.
void observe_refusals(const std::vector<Routine>& routines);
// Which combinations of `letters` a routine takes for its types, and what each gives.
void observe_types(const Routine& routine, std::string_view letters);

}  // namespace blas_case

#define ROUTINE(name, ...) \
  blas_case::Routine { #name, blas_case::taking_words(name), __VA_ARGS__ }
#define WITH_64(name, ...) ROUTINE(name, __VA_ARGS__), ROUTINE(name##_64, __VA_ARGS__)
#define REAL(FORM, name, ...) FORM(cublasS##name, "s", __VA_ARGS__), FORM(cublasD##name, "d", __VA_ARGS__)
#define COMPLEX(FORM, name, ...) FORM(cublasC##name, "c", __VA_ARGS__), FORM(cublasZ##name, "z", __VA_ARGS__)
#define ALL(FORM, name, ...) REAL(FORM, name, __VA_ARGS__), COMPLEX(FORM, name, __VA_ARGS__)
