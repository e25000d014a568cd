// Matrices for the cases of cuSOLVER and cuSPARSE. The host computes in double complex whatever the device's
// type is, so a case is a loop over types and not a template.
#pragma once

#include <library_types.h>

#include <array>

#include "compat_tests/cases/libraries/support/library_case.hpp"

namespace matrices {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

struct Type {
  const char* name;
  cudaDataType code;
  cudaDataType real_code;
  bool is_complex;
  bool is_double;

  [[nodiscard]] Type real() const { return {name, real_code, real_code, false, is_double}; }
  [[nodiscard]] double tolerance() const { return is_double ? 1e-12 : 1e-4; }
};

inline constexpr Type f32{"float", CUDA_R_32F, CUDA_R_32F, false, false};
inline constexpr Type f64{"double", CUDA_R_64F, CUDA_R_64F, false, true};
inline constexpr Type c32{"complex", CUDA_C_32F, CUDA_R_32F, true, false};
inline constexpr Type c64{"double complex", CUDA_C_64F, CUDA_R_64F, true, true};
inline constexpr std::array types{f32, f64, c32, c64};

// Calls the one of a family's four functions that is for the type.
template <typename S, typename D, typename C, typename Z, typename... Arguments>
auto call(Type type, S s, D d, C c, Z z, const Arguments&... arguments) {
  if (type.is_complex) return type.is_double ? z(arguments...) : c(arguments...);
  return type.is_double ? d(arguments...) : s(arguments...);
}

struct Matrix {
  int rows;
  int columns;
  Numbers values = Numbers(static_cast<size_t>(rows) * columns);

  Number& operator()(int row, int column) { return values[row + column * rows]; }
  Number operator()(int row, int column) const { return values[row + column * rows]; }
};

template <typename Element>
Matrix generate(int rows, int columns, const Element& element) {
  Matrix made{rows, columns};
  for (int j = 0; j < columns; ++j)
    for (int i = 0; i < rows; ++i) made(i, j) = element(i, j);
  return made;
}

inline Matrix whole_matrix(Type type, int rows, int columns, corpus::Random& random) {
  return generate(rows, columns, [&](int, int) {
    const int real = random.between(-4, 4);
    return Number(real, type.is_complex ? random.between(-4, 4) : 0);
  });
}

inline Matrix identity(int size) {
  return generate(size, size, [](int i, int j) { return i == j ? 1 : 0; });
}

inline Matrix diagonal(const Numbers& values) {
  const int size = static_cast<int>(values.size());
  return generate(size, size, [&](int i, int j) { return i == j ? values[i] : 0; });
}

inline Matrix transposed(const Matrix& a) {
  return generate(a.columns, a.rows, [&](int i, int j) { return a(j, i); });
}

inline Matrix adjoint(const Matrix& a) {
  return generate(a.columns, a.rows, [&](int i, int j) { return std::conj(a(j, i)); });
}

// Both libraries number their operations so.
inline Matrix applied(int operation, const Matrix& a) {
  return operation == 0 ? a : operation == 1 ? transposed(a) : adjoint(a);
}

inline Matrix part(const Matrix& a, int rows, int columns, int first_column = 0) {
  return generate(rows, columns, [&](int i, int j) { return a(i, first_column + j); });
}

inline Matrix side_by_side(const Matrix& a, const Matrix& b) {
  Matrix both{a.rows, a.columns + b.columns, a.values};
  both.values.insert(both.values.end(), b.values.begin(), b.values.end());
  return both;
}

inline Matrix triangle(const Matrix& a, bool is_upper, Number elsewhere = 0) {
  return generate(a.rows, a.columns,
                  [&](int i, int j) { return (is_upper ? i <= j : i >= j) ? a(i, j) : elsewhere; });
}

inline Matrix with_diagonal(Matrix a, Number value) {
  for (int i = 0; i < std::min(a.rows, a.columns); ++i) a(i, i) = value;
  return a;
}

inline Matrix operator+(const Matrix& a, const Matrix& b) {
  return generate(a.rows, a.columns, [&](int i, int j) { return a(i, j) + b(i, j); });
}

inline Matrix operator*(const Matrix& a, const Matrix& b) {
  return generate(a.rows, b.columns, [&](int i, int j) {
    Number sum;
    for (int k = 0; k < a.columns; ++k) sum += a(i, k) * b(k, j);
    return sum;
  });
}

inline std::string closeness(Type type, const Matrix& seen, const Matrix& expected) {
  return library::closeness(seen.values, expected.values, type.tolerance());
}

// Converts to whichever pointer a function wants.
struct Pointer {
  uintptr_t address;

  template <typename T>
  operator T*() const {
    return reinterpret_cast<T*>(address);
  }
};

inline std::vector<char> encode(Type type, const Numbers& values) {
  std::vector<char> bytes;
  const auto add = [&](auto real) {
    bytes.insert(bytes.end(), reinterpret_cast<char*>(&real), reinterpret_cast<char*>(&real + 1));
  };
  for (const Number value : values) {
    type.is_double ? add(value.real()) : add(static_cast<float>(value.real()));
    if (type.is_complex) type.is_double ? add(value.imag()) : add(static_cast<float>(value.imag()));
  }
  return bytes;
}

// A matrix on the device, by columns, with padding after each.
struct Stored : Pointer {
  static constexpr double filler = 77;

  Type type;
  int rows;
  int columns;
  int ld;

  Stored(Type element, const Matrix& a, int padding = 2)
      : Pointer{}, type(element), rows(a.rows), columns(a.columns), ld(a.rows + padding) {
    Matrix padded = generate(ld, columns, [&](int i, int j) { return i < rows ? a(i, j) : filler; });
    if (padded.values.empty()) padded.values.emplace_back();
    address = corpus::DeviceArray<char>{encode(type, padded.values)}.address();
  }
  Stored(Type element, int height, int width = 1, int padding = 2)
      : Stored{element, generate(height, width, [](int, int) { return filler; }), padding} {}

  [[nodiscard]] Matrix with_padding() const {
    const size_t parts = type.is_complex ? 2 : 1;
    const size_t size = type.is_double ? sizeof(double) : sizeof(float);
    std::vector<double> wide(parts * ld * columns);
    std::vector<float> narrow(wide.size());
    PREPARE(cuCtxSynchronize());
    PREPARE(cuMemcpyDtoH(type.is_double ? static_cast<void*>(wide.data()) : narrow.data(), address,
                         wide.size() * size));
    if (!type.is_double) wide.assign(narrow.begin(), narrow.end());
    return generate(ld, columns, [&](int i, int j) {
      const size_t at = parts * (i + j * ld);
      return Number{wide[at], type.is_complex ? wide[at + 1] : 0};
    });
  }
  [[nodiscard]] Matrix read() const { return part(with_padding(), rows, columns); }
  [[nodiscard]] std::string digest() const { return library::digest_of(with_padding().values); }

  [[nodiscard]] std::string padding() const {
    const Matrix all = with_padding();
    for (int j = 0; j < columns; ++j)
      for (int i = rows; i < ld; ++i)
        if (all(i, j) != filler) return "padding changed";
    return "padding kept";
  }
};

// Integers of 32 or 64 bits on the device.
struct Integers : Pointer {
  size_t count;
  bool is_wide;

  explicit Integers(const std::vector<int>& values, bool wide = false)
      : Pointer{}, count(values.size()), is_wide(wide) {
    std::vector<int> some = values;
    if (some.empty()) some.push_back(0);
    address = wide ? corpus::DeviceArray<int64_t>{std::vector<int64_t>(some.begin(), some.end())}.address()
                   : corpus::DeviceArray<int>{some}.address();
  }

  [[nodiscard]] std::vector<int> read() const {
    std::vector<int64_t> wide(count);
    std::vector<int> narrow(count);
    PREPARE(cuCtxSynchronize());
    PREPARE(cuMemcpyDtoH(is_wide ? static_cast<void*>(wide.data()) : narrow.data(), address,
                         count * (is_wide ? 8 : 4)));
    if (is_wide) narrow.assign(wide.begin(), wide.end());
    return narrow;
  }

  [[nodiscard]] std::string text() const {
    std::string line;
    for (const int value : read()) line += (line.empty() ? "" : " ") + std::to_string(value);
    return '[' + line + ']';
  }
};

inline Integers unset(size_t count = 1, bool is_wide = false) {
  return Integers{std::vector<int>(count, -99), is_wide};
}

inline Pointer workspace(size_t bytes) { return {fixture::zeroed(bytes + 256)}; }

// Captures what `work` puts in the stream.
template <typename Work>
CUgraphExec captured(CUstream stream, const Work& work) {
  CUgraph graph = nullptr;
  PREPARE(cuCtxSynchronize());
  PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  work();
  PREPARE(cuStreamEndCapture(stream, &graph));
  return fixture::instantiate(graph);
}

}  // namespace matrices
