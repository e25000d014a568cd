// At scale 1, the sizes give plain C++ some 5 to 20 ms of work.
#include "benchmarks/cpu_driver/workloads.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "benchmarks/cpu_driver/kernels.hpp"

namespace bench {
namespace {

using Kind = Argument::Kind;

Words random_floats(std::size_t count, float least, float most, unsigned seed) {
  std::mt19937 random{seed};
  std::uniform_real_distribution<float> values{least, most};
  Words words(count);
  std::ranges::generate(words, [&] { return std::bit_cast<std::uint32_t>(values(random)); });
  return words;
}

Words random_integers(std::size_t count, std::uint32_t most, unsigned seed) {
  std::mt19937 random{seed};
  std::uniform_int_distribution<std::uint32_t> values{0, most};
  Words words(count);
  std::ranges::generate(words, [&] { return values(random); });
  return words;
}

Argument integer(std::size_t value) { return {Kind::scalar, {static_cast<std::uint32_t>(value)}}; }
Argument real(float value) { return {Kind::scalar, {std::bit_cast<std::uint32_t>(value)}}; }
Argument input(Words words) { return {Kind::input, std::move(words)}; }
Argument float_output(Words words) { return {Kind::float_output, std::move(words)}; }
Argument integer_output(Words words) { return {Kind::integer_output, std::move(words)}; }

unsigned blocks_for(std::size_t threads, unsigned size) {
  return static_cast<unsigned>((threads + size - 1) / size);
}

// The nearest multiple of `step`.
std::size_t side_for(double side, double factor, unsigned step = tile_size) {
  return std::lround(side * factor / step) * step;
}

Workload linear(std::size_t threads, std::vector<Argument> arguments) {
  return {{blocks_for(threads, block_size), 1}, {block_size, 1}, std::move(arguments)};
}

Workload square(std::size_t side, std::vector<Argument> arguments) {
  const unsigned blocks = blocks_for(side, tile_size);
  return {{blocks, blocks}, {tile_size, tile_size}, std::move(arguments)};
}

Workload saxpy(std::size_t scale) {
  const std::size_t n = 12'000'000 * scale;
  return linear(
      n, {integer(n), real(2.5F), input(random_floats(n, 0, 1, 1)), float_output(random_floats(n, 0, 1, 2))});
}

Workload matmul(std::size_t scale) {
  const std::size_t n = side_for(272, std::cbrt(scale));
  return square(n, {integer(n), input(random_floats(n * n, 0, 1, 1)), input(random_floats(n * n, 0, 1, 2)),
                    float_output(Words(n * n))});
}

Workload stencil(std::size_t scale) {
  const std::size_t n = std::lround(3000 * std::sqrt(scale));
  return square(n, {integer(n), input(random_floats(n * n, 0, 1, 1)), float_output(Words(n * n))});
}

Workload reduction(std::size_t scale) {
  const std::size_t n = 12'000'000 * scale;
  return linear(
      n, {integer(n), input(random_floats(n, 0, 1, 1)), float_output(Words(blocks_for(n, block_size)))});
}

Workload softmax(std::size_t scale) {
  const std::size_t rows = 8192 * scale;
  constexpr std::size_t columns = 256;
  return linear(rows * warp_size,
                {integer(rows), integer(columns), input(random_floats(rows * columns, -4, 4, 1)),
                 float_output(Words(rows * columns))});
}

Workload histogram(std::size_t scale) {
  const std::size_t n = 16'000'000 * scale;
  constexpr std::size_t values_per_thread = 64;
  return linear(n / values_per_thread,
                {integer(n), input(random_integers(n, bin_count - 1, 1)), integer_output(Words(bin_count))});
}

Workload nbody(std::size_t scale) {
  const std::size_t n = side_for(2048, std::sqrt(scale), block_size);
  return linear(n, {integer(n), input(random_floats(4 * n, 0, 1, 1)), float_output(Words(3 * n))});
}

Workload black_scholes(std::size_t scale) {
  const std::size_t n = 400'000 * scale;
  return linear(n, {integer(n), real(0.02F), real(0.3F), input(random_floats(n, 5, 30, 1)),
                    input(random_floats(n, 1, 100, 2)), input(random_floats(n, 0.25F, 10, 3)),
                    float_output(Words(n)), float_output(Words(n))});
}

Workload mandelbrot(std::size_t scale) {
  const std::size_t n = side_for(320, std::sqrt(scale));
  return square(n,
                {integer(n), real(3.0F / static_cast<float>(n)), integer(256), integer_output(Words(n * n))});
}

Workload spmv(std::size_t scale) {
  const std::size_t rows = 250'000 * scale;
  Words starts = random_integers(rows + 1, 32, 1);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  const std::size_t entries = starts.back();
  return linear(rows, {integer(rows), input(std::move(starts)), input(random_integers(entries, rows - 1, 2)),
                       input(random_floats(entries, 0, 1, 3)), input(random_floats(rows, 0, 1, 4)),
                       float_output(Words(rows))});
}

Workload bitonic_step(std::size_t scale) {
  const std::size_t n = (std::size_t{1} << 22) * scale;
  return linear(n,
                {integer(n), integer(64), integer(1024), integer_output(random_integers(n, UINT32_MAX, 1))});
}

Workload hash(std::size_t scale) {
  const std::size_t n = 8'000'000 * scale;
  return linear(n, {integer(n), input(random_integers(n, UINT32_MAX, 1)), integer_output(Words(n))});
}

Workload sort(std::size_t /*scale*/) {
  constexpr std::size_t n = 1 << 20;
  return {{}, {}, {integer(n), integer_output(random_integers(n, UINT32_MAX, 1))}};
}

Workload empty(std::size_t /*scale*/) { return {{1, 1}, {1, 1}, {}}; }

}  // namespace

std::span<const NamedWorkload> kernel_workloads() {
  static constexpr NamedWorkload all[] = {{"saxpy", saxpy},
                                          {"matmul", matmul},
                                          {"stencil", stencil},
                                          {"reduction", reduction},
                                          {"softmax", softmax},
                                          {"histogram", histogram},
                                          {"nbody", nbody},
                                          {"black_scholes", black_scholes},
                                          {"mandelbrot", mandelbrot},
                                          {"spmv", spmv},
                                          {"bitonic_step", bitonic_step},
                                          {"hash", hash}};
  return all;
}

const NamedWorkload sort_workload{"sort", sort};
const NamedWorkload empty_workload{"empty", empty};

}  // namespace bench
