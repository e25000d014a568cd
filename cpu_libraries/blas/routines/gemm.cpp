// Level 3: the product of general matrices, alone, in a batch or in groups.
#include <vector>

#include "cpu_libraries/blas/core/dense.hpp"
#include "cpu_libraries/blas/core/product_types.hpp"
#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

struct Shape {
  cublasOperation_t transa;
  cublasOperation_t transb;
  int64_t m;
  int64_t n;
  int64_t k;
};

struct Operand {
  Pointer first;
  int64_t ld;
};

// A program that works here should work on a GPU, whose kernels for bytes take only some shapes.
void check_integer_shape(const Shape& shape, int64_t lda, int64_t ldb, int64_t ldc) {
  require(lda % 4 == 0 && ldb % 4 == 0, CUBLAS_STATUS_NOT_SUPPORTED,
          "with integers, lda and ldb must be multiples of 4");
  if (shape.transb == CUBLAS_OP_N) return;
  const bool has_kernel = shape.transa == CUBLAS_OP_N ? shape.n % 8 == 0 || (shape.m | ldc) % 2 == 0
                                                      : (shape.m | shape.n | shape.k | ldc) % 2 == 0;
  require(has_kernel, CUBLAS_STATUS_NOT_SUPPORTED, "with integers, a transposed B does not take these sizes");
}

// A batch of products whose arguments have been checked.
class Products {
 public:
  Products(const Handle& it, Shape shape, Pointer alpha, Operand a, Operand b, Pointer beta, Operand c,
           int64_t problems = 1)
      : transa_(shape.transa),
        transb_(shape.transb),
        a_(operand_of(transa_, {"A", a.first, shape.m, shape.k, a.ld})),
        b_(operand_of(transb_, {"B", b.first, shape.k, shape.n, b.ld})),
        c_{"C", c.first, shape.m, shape.n, c.ld} {
    require_all_valid(transa_, transb_, a_, b_, c_);
    require_count("batchCount", problems);
    if (shape.m == 0 || shape.n == 0 || problems == 0) return;
    require_32_bits({shape.n, shape.k, a.ld, b.ld, c.ld});
    problems_ = problems;
    alpha_ = it.factor("alpha", alpha);
    beta_ = it.factor("beta", beta);
    if (shape.k == 0) alpha_ = Scalar{0};
    if (c.first.type == CUDA_R_32I && !alpha_.is_known_zero()) check_integer_shape(shape, a.ld, b.ld, c.ld);
  }

  void launch_in(CUstream stream) const {
    if (problems_ != 0) launch_as(stream, c_.first.type, *this);
  }

  template <typename T>
  void operator()(const Device& device) const {
    const T alpha = alpha_.get<T>(device);
    const T beta = beta_.get<T>(device);
    for (int64_t problem = 0; problem < problems_; ++problem) {
      const Mapped<T> c{device, c_, output_use(beta), problem};
      if (alpha == T{}) {
        scale(beta, c);
      } else {
        Dense<T>::gemm(alpha, transa_, Mapped<T>{device, a_, Use::read, problem}, transb_,
                       Mapped<T>{device, b_, Use::read, problem}, beta, c);
      }
      c.store();
    }
  }

 private:
  cublasOperation_t transa_;
  cublasOperation_t transb_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  Scalar alpha_{0};
  Scalar beta_{0};
  int64_t problems_ = 0;
};

void gemm(const Handle& it, Shape shape, Pointer alpha, Operand a, Operand b, Pointer beta, Operand c,
          int64_t problems = 1) {
  Products{it, shape, alpha, a, b, beta, c, problems}.launch_in(it.stream);
}

cudaDataType checked_scale_type(int compute_type, cudaDataType a, cudaDataType b, cudaDataType c) {
  const std::optional<cudaDataType> accumulator = accumulator_of(compute_type);
  const std::optional<cudaDataType> scale =
      accumulator && a == b ? scale_type(*accumulator, a, c) : std::nullopt;
  require_types(scale.has_value());
  return scale.value_or(c);
}

void gemm_ex(const Handle& it, Shape shape, const void* alpha, Operand a, Operand b, const void* beta,
             Operand c, int64_t problems, int compute_type, int algo) {
  require((algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO23) ||
              (algo >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
              algo == CUBLAS_GEMM_AUTOTUNE,
          CUBLAS_STATUS_INVALID_VALUE, "{} is not an algorithm", algo);
  const cudaDataType scale = checked_scale_type(compute_type, a.first.type, b.first.type, c.first.type);
  gemm(it, shape, {alpha, scale}, a, b, {beta, scale}, c, problems);
}

// The batched Ex forms have statuses of their own for these.
void check_batch(int compute_type, int64_t problems) {
  require(accumulator_of(compute_type).has_value(), CUBLAS_STATUS_INVALID_VALUE, "{} is not a compute type",
          compute_type);
  require(problems >= 0, CUBLAS_STATUS_EXECUTION_FAILED, "batchCount is {}", problems);
}

template <typename Int>
struct Groups {
  const cublasOperation_t* transa;
  const cublasOperation_t* transb;
  const Int* m;
  const Int* n;
  const Int* k;
  const Int* lda;
  const Int* ldb;
  const Int* ldc;
  const Int* sizes;
  Int count;
};

// Nothing is launched until every group has been checked.
template <typename Int>
void gemm_grouped(const Handle& it, const Groups<Int>& groups, Pointer alpha, Pointer a, Pointer b,
                  Pointer beta, Pointer c) {
  const auto& [transa, transb, m, n, k, lda, ldb, ldc, sizes, count] = groups;
  require_count("group_count", count);
  require(!it.has_scalars_on_device(), CUBLAS_STATUS_NOT_SUPPORTED, "groups need their scalars on the host");
  require(count == 0 || (transa && transb && m && n && k && lda && ldb && ldc && sizes),
          CUBLAS_STATUS_INVALID_VALUE, "an array is null");
  std::vector<Products> checked;
  for (Int group = 0; group < count; ++group) {
    checked.push_back({it,
                       {transa[group], transb[group], m[group], n[group], k[group]},
                       alpha,
                       {a, lda[group]},
                       {b, ldb[group]},
                       beta,
                       {c, ldc[group]},
                       sizes[group]});
    for (Pointer* const list : {&a, &b, &c})
      list->address = advanced(list->address, sizes[group], sizeof(void*));
    for (Pointer* const factor : {&alpha, &beta})
      factor->address = advanced(factor->address, 1, size_of(factor->type));
  }
  for (const Products& products : checked) products.launch_in(it.stream);
}

}  // namespace

#define SHAPE_PARAMETERS(Int) cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, Int k
#define SHAPE \
  Shape { transa, transb, m, n, k }

// The 3m forms allow a product with fewer multiplications and more rounding. Ours is the usual one.
#define GEMM(name, Int, T)                                                                      \
  ENTRY_POINT(name,                                                                             \
              (SHAPE_PARAMETERS(Int), const T* alpha, const T* A, Int lda, const T* B, Int ldb, \
               const T* beta, Same<T>* C, Int ldc),                                             \
              gemm(it, SHAPE, alpha, {A, lda}, {B, ldb}, beta, {C, ldc}))
FOR_ALL(WITH_64, GEMM, gemm_v2)
FOR_COMPLEX(WITH_64, GEMM, gemm3m)
WITH_64(GEMM, cublasHgemm, __half)

#define LISTED(name, Int, T)                                                                           \
  ENTRY_POINT(name,                                                                                    \
              (SHAPE_PARAMETERS(Int), const T* alpha, const T* const A[], Int lda, const T* const B[], \
               Int ldb, const T* beta, Same<T>* const C[], Int ldc, Int batchCount),                   \
              gemm(it, SHAPE, alpha, {A, lda}, {B, ldb}, beta, {C, ldc}, batchCount))
FOR_ALL(WITH_64, LISTED, gemmBatched)
WITH_64(LISTED, cublasCgemm3mBatched, cuComplex)
WITH_64(LISTED, cublasHgemmBatched, __half)

#define STRIDED(name, Int, T)                                                                              \
  ENTRY_POINT(                                                                                             \
      name,                                                                                                \
      (SHAPE_PARAMETERS(Int), const T* alpha, const T* A, Int lda, long long strideA, const T* B, Int ldb, \
       long long strideB, const T* beta, Same<T>* C, Int ldc, long long strideC, Int batchCount),          \
      gemm(it, SHAPE, alpha, {{A, strideA}, lda}, {{B, strideB}, ldb}, beta, {{C, strideC}, ldc},          \
           batchCount))
FOR_ALL(WITH_64, STRIDED, gemmStridedBatched)
WITH_64(STRIDED, cublasCgemm3mStridedBatched, cuComplex)
WITH_64(STRIDED, cublasHgemmStridedBatched, __half)

#define MIXED(name, Int, T)                                                                              \
  ENTRY_POINT(                                                                                           \
      name,                                                                                              \
      (SHAPE_PARAMETERS(Int), const T* alpha, const void* A, cudaDataType Atype, Int lda, const void* B, \
       cudaDataType Btype, Int ldb, const T* beta, void* C, cudaDataType Ctype, Int ldc),                \
      require_types(checked_scale_type(CUBLAS_COMPUTE_32F, Atype, Btype, Ctype) == Pointer{alpha}.type); \
      gemm(it, SHAPE, alpha, {{A, Atype}, lda}, {{B, Btype}, ldb}, beta, {{C, Ctype}, ldc}))
WITH_64(MIXED, cublasSgemmEx, float)
WITH_64(MIXED, cublasCgemmEx, cuComplex)
WITH_64(MIXED, cublasCgemm3mEx, cuComplex)

#define GEMM_EX(name, Int)                                                                                \
  ENTRY_POINT(name,                                                                                       \
              (SHAPE_PARAMETERS(Int), const void* alpha, const void* A, cudaDataType Atype, Int lda,      \
               const void* B, cudaDataType Btype, Int ldb, const void* beta, void* C, cudaDataType Ctype, \
               Int ldc, cublasComputeType_t computeType, cublasGemmAlgo_t algo),                          \
              gemm_ex(it, SHAPE, alpha, {{A, Atype}, lda}, {{B, Btype}, ldb}, beta, {{C, Ctype}, ldc}, 1, \
                      computeType, algo))
WITH_64(GEMM_EX, cublasGemmEx)

#define LISTED_EX(name, Int)                                                                                 \
  ENTRY_POINT(                                                                                               \
      name,                                                                                                  \
      (SHAPE_PARAMETERS(Int), const void* alpha, const void* const A[], cudaDataType Atype, Int lda,         \
       const void* const B[], cudaDataType Btype, Int ldb, const void* beta, void* const C[],                \
       cudaDataType Ctype, Int ldc, Int batchCount, cublasComputeType_t computeType, cublasGemmAlgo_t algo), \
      check_batch(computeType, batchCount);                                                                  \
      gemm_ex(it, SHAPE, alpha, {{A, Atype}, lda}, {{B, Btype}, ldb}, beta, {{C, Ctype}, ldc}, batchCount,   \
              computeType, algo))
WITH_64(LISTED_EX, cublasGemmBatchedEx)

#define STRIDED_EX(name, Int)                                                                             \
  ENTRY_POINT(name,                                                                                       \
              (SHAPE_PARAMETERS(Int), const void* alpha, const void* A, cudaDataType Atype, Int lda,      \
               long long strideA, const void* B, cudaDataType Btype, Int ldb, long long strideB,          \
               const void* beta, void* C, cudaDataType Ctype, Int ldc, long long strideC, Int batchCount, \
               cublasComputeType_t computeType, cublasGemmAlgo_t algo),                                   \
              check_batch(computeType, batchCount);                                                       \
              gemm_ex(it, SHAPE, alpha, {{A, Atype, strideA}, lda}, {{B, Btype, strideB}, ldb}, beta,     \
                      {{C, Ctype, strideC}, ldc}, batchCount, computeType, algo))
WITH_64(STRIDED_EX, cublasGemmStridedBatchedEx)

#define GROUP_PARAMETERS(Int)                                                                       \
  const cublasOperation_t transa[], const cublasOperation_t transb[], const Int m[], const Int n[], \
      const Int k[]
#define GROUPS(Int) \
  Groups<Int> { transa, transb, m, n, k, lda, ldb, ldc, group_size, group_count }

#define GROUPED(name, Int, T)                                                                            \
  ENTRY_POINT(name,                                                                                      \
              (GROUP_PARAMETERS(Int), const T alpha[], const T* const A[], const Int lda[],              \
               const T* const B[], const Int ldb[], const T beta[], Same<T>* const C[], const Int ldc[], \
               Int group_count, const Int group_size[]),                                                 \
              gemm_grouped(it, GROUPS(Int), alpha, A, B, beta, C))
FOR_REAL(WITH_64, GROUPED, gemmGroupedBatched)

#define GROUPED_EX(name, Int)                                                                                \
  ENTRY_POINT(                                                                                               \
      name,                                                                                                  \
      (GROUP_PARAMETERS(Int), const void* alpha, const void* const A[], cudaDataType Atype, const Int lda[], \
       const void* const B[], cudaDataType Btype, const Int ldb[], const void* beta, void* const C[],        \
       cudaDataType Ctype, const Int ldc[], Int group_count, const Int group_size[],                         \
       cublasComputeType_t computeType),                                                                     \
      const cudaDataType scale = checked_scale_type(computeType, Atype, Btype, Ctype);                       \
      gemm_grouped(it, GROUPS(Int), {alpha, scale}, {A, Atype}, {B, Btype}, {beta, scale}, {C, Ctype}))
WITH_64(GROUPED_EX, cublasGemmGroupedBatchedEx)

}  // namespace opencudart::libraries::blas
