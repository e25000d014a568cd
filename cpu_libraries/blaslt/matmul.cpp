#include "cpu_libraries/blaslt/matmul.hpp"

#include "cpu_libraries/blas/core/dense.hpp"
#include "cpu_libraries/blas/core/product_types.hpp"

namespace opencudart::libraries::blas {

cudaDataType check_types(const ProductTypes& types) {
  const cudaDataType input = known_type(types.a);
  const cudaDataType output = known_type(types.c);
  const std::optional<cudaDataType> accumulator = accumulator_of(types.compute);
  if (!accumulator) refuse(CUBLAS_STATUS_INVALID_VALUE, "{} is not a compute type", types.compute);
  const bool is_quantized = accumulator == CUDA_R_32I && input == CUDA_R_8I && output == CUDA_R_8I;
  const std::optional<cudaDataType> scale =
      is_quantized ? CUDA_R_32F : scale_type(*accumulator, input, output);
  require(scale && types.b == types.a, CUBLAS_STATUS_NOT_SUPPORTED,
          "cuBLASLt does not take this combination of types");
  require(types.d == types.c, CUBLAS_STATUS_INVALID_VALUE, "C and D have different types");
  require(scale == known_type(types.scale), CUBLAS_STATUS_INVALID_VALUE,
          "the scale type does not suit the others");
  return *accumulator;
}

Matmul::Matmul(const MatmulDescriptor& descriptor, Described a, Described b, Described c, Described d)
    : a_("A", a.first, unpack<Layout>("Adesc", a.layout), descriptor.transa),
      b_("B", b.first, unpack<Layout>("Bdesc", b.layout), descriptor.transb),
      c_("C", c.first, unpack<Layout>("Cdesc", c.layout)),
      d_("D", d.first, unpack<Layout>("Ddesc", d.layout)),
      epilogue_(descriptor, d_),
      accumulator_(check_types(
          {descriptor.compute_type, descriptor.scale_type, a_.type(), b_.type(), c_.type(), d_.type()})),
      scale_type_(known_type(descriptor.scale_type)),
      pointer_mode_(descriptor.pointer_mode),
      alpha_stride_(descriptor.alpha_stride),
      problems_(unpack<Layout>("Ddesc", d.layout).batch_count) {
  require(descriptor.transc == CUBLAS_OP_N, CUBLAS_STATUS_NOT_SUPPORTED, "C may not be transposed");
  require(a_.rows() == d_.rows() && b_.columns() == d_.columns() && a_.columns() == b_.rows() &&
              c_.rows() == d_.rows() && c_.columns() == d_.columns(),
          CUBLAS_STATUS_INVALID_VALUE, "op(A) is {} by {}, op(B) {} by {}, C {} by {} and D {} by {}",
          a_.rows(), a_.columns(), b_.rows(), b_.columns(), c_.rows(), c_.columns(), d_.rows(), d_.columns());
  require(c_.is_transposed == d_.is_transposed, CUBLAS_STATUS_INVALID_VALUE, "C and D have different orders");
  for (const Described& input : {a, b, c})
    require(unpack<Layout>("a layout", input.layout).batch_count == problems_, CUBLAS_STATUS_INVALID_VALUE,
            "the batch counts differ");
  require(pointer_mode_ >= 0 && pointer_mode_ <= CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST,
          CUBLAS_STATUS_INVALID_VALUE, "{} is not a pointer mode", pointer_mode_);
  require(
      pointer_mode_ <= CUBLASLT_POINTER_MODE_DEVICE ||
          (pointer_mode_ == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST && d_.type() == CUDA_R_8I),
      CUBLAS_STATUS_NOT_SUPPORTED, "a vector of alphas needs a result in bytes, and beta on the host");
  if (descriptor.fill_mode != CUBLAS_FILL_MODE_FULL) unsupported("a fill mode");
  if (descriptor.scaling != MatmulDescriptor::Scaling{}) unsupported("a matrix's scale or maximum");
}

void Matmul::launch_in(CUstream stream, const void* alpha, const void* beta) {
  const bool is_on_device = pointer_mode_ == CUBLASLT_POINTER_MODE_DEVICE;
  if (pointer_mode_ == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST) {
    row_alphas_ = {"alpha", {alpha, scale_type_, alpha_stride_}, d_.rows(), 1, 0};
  } else {
    alpha_ = {"alpha", alpha, scale_type_, is_on_device};
  }
  beta_ = {"beta", beta, scale_type_, is_on_device};
  epilogue_.require_pointers();
  require(d_.rows() != 0 && d_.columns() != 0, CUBLAS_STATUS_EXECUTION_FAILED, "D is empty");
  require(c_.stored.first.address != nullptr || beta_.is_known_zero() || is_on_device,
          CUBLAS_STATUS_INVALID_VALUE, "C is null, and beta is not 0");
  require(d_.stored.first.address != nullptr, CUBLAS_STATUS_INVALID_VALUE, "D is null");
  launch_as(stream, accumulator_ == CUDA_R_32I ? accumulator_ : d_.type(), *this);
}

template <typename T>
void Matmul::compute(const Device& device, int64_t problem, const View<T>& sums) const {
  const T alpha = alpha_.get<T>(device);
  if (alpha == T{} || a_.columns() == 0) {
    scale(T{}, sums);
  } else {
    Dense<T>::gemm(alpha, a_.operation(), Mapped<T>{device, a_.stored, Use::read, problem}, b_.operation(),
                   Mapped<T>{device, b_.stored, Use::read, problem}, 0, sums);
  }
  if (const Mapped<T> alphas{device, row_alphas_, Use::read, problem}; alphas.rows != 0)
    for_each_element(sums, [&](int64_t i, int64_t j) { sums(i, j) *= alphas(i, 0); });
  if (const T beta = beta_.get<T>(device); beta != T{}) {
    const Mapped<T> c{device, c_.stored, Use::read, problem};
    for_each_element(sums, [&](int64_t i, int64_t j) { sums(i, j) += scaled(beta, c_.place(c, i, j)); });
  }
  if constexpr (!is_complex<T>) {
    epilogue_.reduce_inputs<T>(device, a_, b_, problem);
    epilogue_.apply(device, sums, problem);
  }
}

// D is written last, since it may be C or the auxiliary matrix.
template <typename T>
void Matmul::operator()(const Device& device) const {
  const Scratch<T> sums{d_.rows(), d_.columns()};
  for (int64_t problem = 0; problem < problems_; ++problem) {
    compute<T>(device, problem, sums);
    const Mapped<T> d{device, d_.stored, Use::write, problem};
    for_each_element(sums, [&](int64_t i, int64_t j) { d_.place(d, i, j) = sums(i, j); });
    d.store();
  }
}

extern "C" cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                                         const void* alpha, const void* A, cublasLtMatrixLayout_t Adesc,
                                         const void* B, cublasLtMatrixLayout_t Bdesc, const void* beta,
                                         const void* C, cublasLtMatrixLayout_t Cdesc, void* D,
                                         cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t* /*algo*/,
                                         void* /*workspace*/, size_t /*workspaceSizeInBytes*/,
                                         cudaStream_t stream) {
  return enter([&] {
    require_handle(lightHandle);
    Matmul{unpack<MatmulDescriptor>("computeDesc", computeDesc),
           {A, Adesc},
           {B, Bdesc},
           {C, Cdesc != nullptr ? Cdesc : Ddesc},
           {D, Ddesc}}
        .launch_in(stream, alpha, beta);
  });
}

}  // namespace opencudart::libraries::blas
