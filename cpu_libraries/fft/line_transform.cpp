#include "cpu_libraries/fft/line_transform.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace opencudart::libraries::fft {
namespace {

// KissFFT spends p operations an element on a prime factor p. Past this, Bluestein's method is the quicker.
constexpr size_t largest_direct_factor = 47;

size_t engine_length_for(size_t length) {
  size_t rest = length;
  for (size_t factor = 2; factor <= largest_direct_factor; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  return rest == 1 ? length : std::bit_ceil(2 * length - 1);
}

// exp(±πik²/n). The square is reduced in integers, or a long line's angles would lose their last digits.
std::vector<DoubleComplex> chirp_of(size_t length, Direction direction) {
  const double step =
      (direction == Direction::forward ? -1 : 1) * std::numbers::pi / static_cast<double>(length);
  std::vector<DoubleComplex> chirp(length);
  for (size_t k = 0, square = 0; k < length; square = (square + 2 * k + 1) % (2 * length), ++k)
    chirp[k] = std::polar(1.0, step * static_cast<double>(square));
  return chirp;
}

}  // namespace

LineTransform::LineTransform(size_t length, Direction direction)
    : engine_length_(engine_length_for(length)),
      engine_(engine_length_, direction == Direction::inverse),
      scratch_(engine_length_) {
  if (engine_length_ == length) return;
  chirp_ = chirp_of(length, direction);
  filter_.resize(engine_length_);
  spectrum_.resize(engine_length_);
  for (size_t k = 0; k < length; ++k) {
    scratch_[k] = scratch_[(engine_length_ - k) % engine_length_] =
        std::conj(chirp_[k]) / static_cast<double>(engine_length_);
  }
  engine_.transform(scratch_.data(), filter_.data());
}

void LineTransform::operator()(std::span<DoubleComplex> line) {
  if (line.size() == 1) return;
  if (!chirp_.empty()) return convolve(line);
  engine_.transform(line.data(), scratch_.data());
  std::ranges::copy(scratch_, line.begin());
}

// Bluestein's method: since 2jk = j² + k² - (k - j)², the transform is a convolution between two products
// with the chirp. The one engine serves for the way back too, between conjugations.
void LineTransform::convolve(std::span<DoubleComplex> line) {
  std::ranges::fill(scratch_, 0);
  for (size_t k = 0; k < line.size(); ++k) scratch_[k] = line[k] * chirp_[k];
  engine_.transform(scratch_.data(), spectrum_.data());
  for (size_t k = 0; k < engine_length_; ++k) spectrum_[k] = std::conj(spectrum_[k] * filter_[k]);
  engine_.transform(spectrum_.data(), scratch_.data());
  for (size_t k = 0; k < line.size(); ++k) line[k] = std::conj(scratch_[k]) * chirp_[k];
}

}  // namespace opencudart::libraries::fft
