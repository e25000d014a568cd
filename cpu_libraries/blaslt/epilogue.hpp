// What follows a product: a bias, an activation, or their gradients.
#pragma once

#include "cpu_libraries/blaslt/layouts.hpp"

namespace opencudart::libraries::blas {

class Epilogue {
 public:
  // It refuses a bad description. The pointers may still be null, as in a search for an algorithm.
  Epilogue(const MatmulDescriptor& descriptor, const Operand& d);

  void require_pointers() const;

  // T is float or double. It changes `sums`, which is alpha A B + beta C, into D.
  template <typename T>
  void apply(const Device& device, const View<T>& sums, int64_t problem) const;

  // Writes the sums over k of A or B, if they are asked for.
  template <typename T>
  void reduce_inputs(const Device& device, const Operand& a, const Operand& b, int64_t problem) const;

 private:
  [[nodiscard]] bool has(uint32_t bits) const { return (kind_ & bits) != 0; }

  template <typename T>
  void apply_relu(const Device& device, const View<T>& sums, int64_t problem) const;
  template <typename T>
  void apply_gelu(const Device& device, const View<T>& sums, int64_t problem) const;

  uint32_t kind_;
  Matrix bias_;
  Matrix aux_;  // GELU's input, or the bytes of ReLU's mask.
};

}  // namespace opencudart::libraries::blas
