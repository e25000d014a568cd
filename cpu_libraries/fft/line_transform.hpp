// The discrete Fourier transform of one line of complex numbers, of any length, in O(n log n) time.
#pragma once

#include <kissfft/kissfft.hh>
#include <span>
#include <vector>

#include "cpu_libraries/common/numbers.hpp"

namespace opencudart::libraries::fft {

enum class Direction { forward, inverse };

// It works in double precision, so a narrower result is rounded only once. Neither direction scales.
class LineTransform {
 public:
  LineTransform(size_t length, Direction direction);

  // In place.
  void operator()(std::span<DoubleComplex> line);

 private:
  void convolve(std::span<DoubleComplex> line);

  size_t engine_length_;
  kissfft<double> engine_;
  std::vector<DoubleComplex> scratch_;
  // For Bluestein's method, and empty if the engine takes the line as it is.
  std::vector<DoubleComplex> chirp_;
  std::vector<DoubleComplex> filter_;
  std::vector<DoubleComplex> spectrum_;
};

}  // namespace opencudart::libraries::fft
