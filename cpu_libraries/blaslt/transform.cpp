// C = alpha op(A) + beta op(B), where each matrix has its own order and type.
#include "cpu_libraries/blaslt/layouts.hpp"

namespace opencudart::libraries::blas {
namespace {

struct Term {
  Scalar factor;
  Operand matrix;

  template <typename T>
  void add_to(const Device& device, int64_t problem, const View<T>& sums) const {
    const T by = factor.get<T>(device);
    if (by == T{}) return;
    const Mapped<T> values{device, matrix.stored, Use::read, problem};
    for_each_element(sums,
                     [&](int64_t i, int64_t j) { sums(i, j) += scaled(by, matrix.value(values, i, j)); });
  }
};

bool is_integer(cudaDataType type) { return real_type(type) == CUDA_R_8I || type == CUDA_R_32I; }

void transform(const TransformDescriptor& descriptor, const void* alpha, const void* a,
               cublasLtMatrixLayout_t a_layout, const void* beta, const void* b,
               cublasLtMatrixLayout_t b_layout, void* first, const Layout& layout, CUstream stream) {
  const Operand c{"C", first, layout};
  const cudaDataType scale_type = known_type(descriptor.scale_type);
  require(static_cast<unsigned>(descriptor.pointer_mode) <= CUBLASLT_POINTER_MODE_DEVICE,
          CUBLAS_STATUS_NOT_SUPPORTED, "a transform takes no vector of factors");
  const auto term = [&](const char* factor_name, const void* factor, const char* name, const void* matrix,
                        cublasLtMatrixLayout_t its_layout, int operation) {
    // A program leaves a term out by giving it no matrix.
    if (matrix == nullptr || its_layout == nullptr) return Term{Scalar{0}, c};
    const Term made{
        {factor_name, factor, scale_type, descriptor.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE},
        {name, matrix, unpack<Layout>(name, its_layout), operation}};
    const cudaDataType type = made.matrix.type();
    require(made.matrix.rows() == c.rows() && made.matrix.columns() == c.columns(),
            CUBLAS_STATUS_INVALID_VALUE, "{} and C differ in shape", name);
    require(is_integer(type) == is_integer(c.type()) && has_two_parts(type) == has_two_parts(c.type()) &&
                has_two_parts(scale_type) <= has_two_parts(type),
            CUBLAS_STATUS_NOT_SUPPORTED, "cuBLASLt does not take this combination of types");
    return made;
  };
  const std::array terms{term("alpha", alpha, "A", a, a_layout, descriptor.transa),
                         term("beta", beta, "B", b, b_layout, descriptor.transb)};
  if (c.rows() == 0 || c.columns() == 0) return;
  // Double holds every type's values.
  launch_as(stream, has_two_parts(c.type()) ? CUDA_C_64F : CUDA_R_64F,
            [=, problems = layout.batch_count]<typename T>(const Device& device) {
              for (int64_t problem = 0; problem < problems; ++problem) {
                const Scratch<T> sums{c.rows(), c.columns()};
                for (const Term& each : terms) each.add_to<T>(device, problem, sums);
                const Mapped<T> out{device, c.stored, Use::write, problem};
                for_each_element(sums, [&](int64_t i, int64_t j) { c.place(out, i, j) = sums(i, j); });
                out.store();
              }
            });
}

}  // namespace

extern "C" cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t lightHandle,
                                                  cublasLtMatrixTransformDesc_t transformDesc,
                                                  const void* alpha, const void* A,
                                                  cublasLtMatrixLayout_t Adesc, const void* beta,
                                                  const void* B, cublasLtMatrixLayout_t Bdesc, void* C,
                                                  cublasLtMatrixLayout_t Cdesc, cudaStream_t stream) {
  return enter([&] {
    require_handle(lightHandle);
    transform(unpack<TransformDescriptor>("transformDesc", transformDesc), alpha, A, Adesc, beta, B, Bdesc, C,
              unpack<Layout>("Cdesc", Cdesc), stream);
  });
}

}  // namespace opencudart::libraries::blas
