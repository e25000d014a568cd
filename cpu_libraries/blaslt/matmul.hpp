// A product that cuBLASLt's descriptors describe.
#pragma once

#include "cpu_libraries/blaslt/epilogue.hpp"

namespace opencudart::libraries::blas {

struct Described {
  const void* first;
  cublasLtMatrixLayout_t layout;
};

// D = epilogue(alpha op(A) op(B) + beta C), for each problem of a batch.
class Matmul {
 public:
  // It refuses a description that no algorithm takes. The operands' pointers may be null until it is
  // launched.
  Matmul(const MatmulDescriptor& descriptor, Described a, Described b, Described c, Described d);

  void launch_in(CUstream stream, const void* alpha, const void* beta);

  template <typename T>
  void operator()(const Device& device) const;

 private:
  template <typename T>
  void compute(const Device& device, int64_t problem, const View<T>& sums) const;

  Operand a_;
  Operand b_;
  Operand c_;
  Operand d_;
  Epilogue epilogue_;
  cudaDataType accumulator_;
  cudaDataType scale_type_;
  int pointer_mode_;
  int64_t alpha_stride_;
  int64_t problems_;
  Scalar alpha_{1};
  Matrix row_alphas_{};  // Empty, unless alpha is a vector.
  Scalar beta_{0};
};

struct ProductTypes {
  int compute;
  int scale;
  int a;
  int b;
  int c;
  int d;
};

// It refuses a combination that no algorithm takes, and gives the type that the product accumulates in.
cudaDataType check_types(const ProductTypes& types);

}  // namespace opencudart::libraries::blas
