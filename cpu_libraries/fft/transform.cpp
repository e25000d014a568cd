#include "cpu_libraries/fft/transform.hpp"

#include <algorithm>

namespace opencudart::libraries::fft {
namespace {

template <typename Visitor>
auto with_real_type(Precision precision, const Visitor& visit) {
  switch (precision) {
    case Precision::float16: return visit(Half{});
    case Precision::bfloat16: return visit(Bfloat16{});
    case Precision::float32: return visit(float{});
    case Precision::float64: break;
  }
  return visit(double{});
}

// The 16-bit types convert only to and from float.
template <typename Real>
using Widened = std::conditional_t<sizeof(Real) == 2, float, Real>;

template <typename Real>
double widen(Real value) {
  return static_cast<Widened<Real>>(value);
}

template <typename Real>
void assign(Real& place, double value) {
  place = Real{static_cast<Widened<Real>>(value)};
}

// The input or the output. A row runs along the last axis, and rows are numbered through the whole batch.
class Signals {
 public:
  Signals(const Device& device, const Problem& problem, const void* first, const Layout& layout, bool is_real)
      : device_(device), problem_(problem), first_(first), layout_(layout), parts_(is_real ? 1 : 2) {}

  void read(int64_t row, std::span<DoubleComplex> values) const {
    with_real_type(problem_.type.precision, [&]<typename Real>(Real) {
      const Real* element = locate<Real>("idata", Use::read, row, std::ssize(values));
      for (size_t index = 0; index < values.size(); ++index) {
        const Real* parts = element + index * step();
        values[index] = {widen(parts[0]), parts_ == 2 ? widen(parts[1]) : 0};
      }
    });
  }

  void write(int64_t row, std::span<const DoubleComplex> values) const {
    with_real_type(problem_.type.precision, [&]<typename Real>(Real) {
      Real* element = locate<Real>("odata", Use::write, row, std::ssize(values));
      for (size_t index = 0; index < values.size(); ++index) {
        Real* parts = element + index * step();
        assign(parts[0], values[index].real());
        if (parts_ == 2) assign(parts[1], values[index].imag());
      }
    });
  }

 private:
  [[nodiscard]] int64_t step() const { return layout_.strides[2] * parts_; }

  // A row at a time, so that the checkers do not take the gaps of a layout for accesses.
  template <typename Real>
  Real* locate(const char* name, Use use, int64_t row, int64_t length) const {
    const int64_t plane = row / problem_.lengths[1];
    const int64_t offset = plane / problem_.lengths[0] * layout_.distance +
                           plane % problem_.lengths[0] * layout_.strides[0] +
                           row % problem_.lengths[1] * layout_.strides[1];
    auto* start =
        reinterpret_cast<Real*>(reinterpret_cast<uintptr_t>(first_) + offset * parts_ * sizeof(Real));
    return layout_.strides[2] == 1 ? device_.array(name, use, start, length * parts_).data()
                                   : device_.matrix(name, use, start, parts_, length, step());
  }

  const Device& device_;
  const Problem& problem_;
  const void* first_;
  Layout layout_;
  int parts_;
};

// Transforms along an axis whose elements lie `stride` apart in packed data.
void transform_axis(std::span<DoubleComplex> data, size_t length, size_t stride, LineTransform& transform) {
  if (length == 1) return;
  std::vector<DoubleComplex> line(length);
  for (size_t block = 0; block < data.size(); block += length * stride) {
    for (size_t first = block; first < block + stride; ++first) {
      for (size_t k = 0; k < length; ++k) line[k] = data[first + k * stride];
      transform(line);
      for (size_t k = 0; k < length; ++k) data[first + k * stride] = line[k];
    }
  }
}

// Makes the whole spectrum of a real signal from its first half. As in NVIDIA's, the imaginary parts that
// would have to be zero are ignored.
void mirror(std::span<DoubleComplex> line) {
  line[0].imag(0);
  if (line.size() % 2 == 0) line[line.size() / 2].imag(0);
  for (size_t k = line.size() / 2 + 1; k < line.size(); ++k) line[k] = std::conj(line[line.size() - k]);
}

}  // namespace

size_t size_of(Precision precision) {
  return with_real_type(precision, [](auto real) { return 2 * sizeof real; });
}

void transform(const Device& device, const Problem& problem, const void* input, void* output,
               Direction direction) {
  const bool is_in_place = input == output;
  const bool from_real = problem.type.kind == Kind::real_to_complex;
  const bool to_real = problem.type.kind == Kind::complex_to_real;
  const Signals source{device, problem, input,
                       problem.input.value_or(problem.basic_layout(from_real, is_in_place)), from_real};
  const Signals target{device, problem, output,
                       problem.output.value_or(problem.basic_layout(to_real, is_in_place)), to_real};

  const auto [planes, rows, length] = problem.lengths;
  const int64_t kept = problem.complex_length();
  // In place, one signal's result may lie over another's input, so all are read before any is written.
  const int64_t all_rows = problem.batch * planes * rows;
  const int64_t rows_at_once = is_in_place ? all_rows : planes * rows;
  std::vector<DoubleComplex> data(rows_at_once * kept);
  std::vector<DoubleComplex> line(length);
  const std::span<DoubleComplex> kept_part = std::span{line}.first(kept);
  LineTransform along_row(length, direction);
  LineTransform across_rows(rows, direction);
  LineTransform across_planes(planes, direction);

  // The last axis is the one with the real numbers, so it comes first unless they are the result.
  for (int64_t first = 0; first < all_rows; first += rows_at_once) {
    for (int64_t row = 0; row < rows_at_once; ++row) {
      source.read(first + row, to_real ? kept_part : line);
      if (!to_real) along_row(line);
      std::ranges::copy(kept_part, &data[row * kept]);
    }
    transform_axis(data, rows, kept, across_rows);
    transform_axis(data, planes, rows * kept, across_planes);
    for (int64_t row = 0; row < rows_at_once; ++row) {
      std::copy_n(&data[row * kept], kept, line.begin());
      if (to_real) {
        mirror(line);
        along_row(line);
      }
      target.write(first + row, to_real ? line : kept_part);
    }
  }
}

}  // namespace opencudart::libraries::fft
