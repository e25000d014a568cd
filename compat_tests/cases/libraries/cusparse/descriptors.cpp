// Handles and descriptors, and the statuses for arguments that are wrong.
#include "compat_tests/cases/libraries/cusolver/trials.hpp"
#include "compat_tests/cases/libraries/cusparse/sparse.hpp"

using namespace matrices;
using compat::words;
using trials::invalid;

namespace {

constexpr cusparseIndexType_t i32 = CUSPARSE_INDEX_32I;
constexpr cusparseIndexType_t i64 = CUSPARSE_INDEX_64I;
constexpr cusparseIndexBase_t zero = CUSPARSE_INDEX_BASE_ZERO;
constexpr cudaDataType real = CUDA_R_32F;

struct Scene {
  cusparseHandle_t handle = new_handle();
  Sparse a{f32, identity(4)};
  Vector x{f32, Matrix{4, 1}};
  Vector shorter{f32, Matrix{3, 1}};
  Dense b{f32, Matrix{4, 2}};
  Dense c{f32, Matrix{4, 3}};
  Factor one{f64, 1};
  Pointer p = workspace(1024);
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnMatDescr_t dense = nullptr;
  cusparseDnVecDescr_t vector = nullptr;
  cusparseSpVecDescr_t sparse_vector = nullptr;
  size_t size = 0;
  int value = 0;
};

}  // namespace

COMPAT_CASE("handles/a handle keeps its stream and its pointer mode") {
  cusparseHandle_t handle = new_handle();
  CUstream stream = fixture::new_stream();
  CUstream seen = stream;
  cusparsePointerMode_t mode{};
  int version = 0;
  OBSERVE(cusparseGetStream(handle, &seen));
  OBSERVE(seen == nullptr);
  OBSERVE(cusparseSetStream(handle, stream));
  OBSERVE(cusparseGetStream(handle, &seen));
  OBSERVE(seen == stream);
  OBSERVE(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
  OBSERVE(cusparseGetPointerMode(handle, &mode));
  OBSERVE(mode);
  OBSERVE(cusparseGetVersion(handle, &version));
  OBSERVE(version / 1000);
  OBSERVE(cusparseGetProperty(MAJOR_VERSION, &version));
  OBSERVE(version);
  OBSERVE(cusparseDestroy(handle));
}

COMPAT_CASE("handles/each status has a name and a description") {
  for (int code = 0; code <= 12; ++code) {
    const auto status = static_cast<cusparseStatus_t>(code);
    compat::observe(words(code), words(cusparseGetErrorName(status), cusparseGetErrorString(status)));
  }
}

COMPAT_CASE("descriptors/a legacy descriptor keeps four properties") {
  cusparseMatDescr_t d = nullptr;
  PREPARE(cusparseCreateMatDescr(&d));
  const auto properties = [&] {
    return words(cusparseGetMatType(d), cusparseGetMatFillMode(d), cusparseGetMatDiagType(d),
                 cusparseGetMatIndexBase(d));
  };
  OBSERVE(properties());
  OBSERVE(cusparseSetMatType(d, CUSPARSE_MATRIX_TYPE_TRIANGULAR));
  OBSERVE(cusparseSetMatFillMode(d, CUSPARSE_FILL_MODE_UPPER));
  OBSERVE(cusparseSetMatDiagType(d, CUSPARSE_DIAG_TYPE_UNIT));
  OBSERVE(cusparseSetMatIndexBase(d, CUSPARSE_INDEX_BASE_ONE));
  OBSERVE(properties());
  OBSERVE(cusparseDestroyMatDescr(d));
}

COMPAT_CASE("descriptors/getters give what was set") {
  corpus::use_device();
  const Pointer p = workspace(64), q = workspace(64), r = workspace(64);
  int64_t rows = 0, columns = 0, count = 0;
  const void *first = nullptr, *second = nullptr, *values = nullptr;
  cusparseIndexType_t outer{}, inner{};
  cusparseIndexBase_t base{};
  cudaDataType type{};
  cusparseFormat_t format{};
  cusparseOrder_t order{};
  int number = -1;
  const auto all = [&] {
    return words(rows, columns, count, fixture::address(first) == p.address,
                 fixture::address(second) == q.address, fixture::address(values) == r.address, outer, inner,
                 base, type);
  };
  cusparseConstSpMatDescr_t a = nullptr;
  OBSERVE(cusparseCreateConstCsr(&a, 3, 4, 5, p, q, r, i64, i64, CUSPARSE_INDEX_BASE_ONE, CUDA_C_32F));
  OBSERVE(cusparseConstCsrGet(a, &rows, &columns, &count, &first, &second, &values, &outer, &inner, &base,
                              &type));
  OBSERVE(all());
  OBSERVE(cusparseSpMatGetStridedBatch(a, &number));
  OBSERVE(number);
  for (const auto attribute : {CUSPARSE_SPMAT_FILL_MODE, CUSPARSE_SPMAT_DIAG_TYPE}) {
    OBSERVE(cusparseSpMatGetAttribute(a, attribute, &number, sizeof number));
    OBSERVE(number);
  }
  OBSERVE(cusparseConstCooGet(a, &rows, &columns, &count, &first, &second, &values, &inner, &base, &type));
  OBSERVE(cusparseCreateConstCsc(&a, 4, 3, 6, p, q, r, i32, i32, zero, real));
  OBSERVE(cusparseConstCscGet(a, &rows, &columns, &count, &first, &second, &values, &outer, &inner, &base,
                              &type));
  OBSERVE(all());
  OBSERVE(cusparseCreateConstCoo(&a, 2, 7, 1, p, q, r, i64, zero, CUDA_R_64F));
  OBSERVE(cusparseConstCooGet(a, &rows, &columns, &count, &first, &second, &values, &inner, &base, &type));
  OBSERVE(all());
  OBSERVE(cusparseSpMatGetFormat(a, &format));
  OBSERVE(format);
  cusparseConstDnMatDescr_t b = nullptr;
  OBSERVE(cusparseCreateConstDnMat(&b, 2, 3, 4, r, real, by_rows));
  OBSERVE(cusparseConstDnMatGet(b, &rows, &columns, &count, &values, &type, &order));
  OBSERVE(words(all(), order));
  OBSERVE(cusparseDnMatGetStridedBatch(b, &number, &count));
  OBSERVE(words(number, count));
  cusparseConstDnVecDescr_t y = nullptr;
  OBSERVE(cusparseCreateConstDnVec(&y, 8, r, CUDA_R_16F));
  OBSERVE(cusparseConstDnVecGet(y, &rows, &values, &type));
  OBSERVE(all());
  cusparseConstSpVecDescr_t x = nullptr;
  OBSERVE(cusparseCreateConstSpVec(&x, 9, 2, p, r, i32, zero, real));
  OBSERVE(cusparseConstSpVecGet(x, &rows, &count, &first, &values, &inner, &base, &type));
  OBSERVE(all());
  OBSERVE(words(cusparseDestroySpMat(a), cusparseDestroyDnMat(b), cusparseDestroyDnVec(y),
                cusparseDestroySpVec(x)));
}

COMPAT_CASE("arguments/wrong sizes, modes and types are refused") {
  constexpr auto mv = CUSPARSE_SPMV_ALG_DEFAULT;
  trials::try_each<Scene>({
      TRY(cusparseSetStream(nullptr, nullptr)),
      TRY(cusparseDestroy(nullptr)),
      TRY(cusparseDestroySpMat(nullptr)),
      TRY(cusparseDestroyDnVec(nullptr)),
      TRY(cusparseDestroyMatDescr(nullptr)),
      TRY(cusparseSetPointerMode(s.handle, invalid<cusparsePointerMode_t>())),
      TRY(cusparseSetMatIndexBase(legacy_descriptor(0), invalid<cusparseIndexBase_t>())),
      TRY(cusparseCreateCsr(&s.matrix, -1, 4, 0, s.p, s.p, s.p, i32, i32, zero, real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, 2, 5, s.p, s.p, s.p, i32, i32, zero, real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, 2, 0, nullptr, nullptr, nullptr, i32, i32, zero, real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, 2, 1, s.p, nullptr, s.p, i32, i32, zero, real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, 2, 1, s.p, s.p, nullptr, i32, i32, zero, real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, 2, 1, s.p, s.p, s.p, i32, i64, zero, real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, 2, 1, s.p, s.p, s.p, CUSPARSE_INDEX_16U, CUSPARSE_INDEX_16U, zero,
                            real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, int64_t{1} << 32, 1, s.p, s.p, s.p, i32, i32, zero, real)),
      TRY(cusparseCreateCoo(&s.matrix, 2, 2, 1, s.p, s.p, s.p, i32, invalid<cusparseIndexBase_t>(), real)),
      TRY(cusparseCreateCoo(&s.matrix, 0, 0, 0, nullptr, nullptr, nullptr, i32, zero, real)),
      TRY(cusparseCreateCoo(&s.matrix, 2, 2, 5, s.p, s.p, s.p, i32, zero, real)),
      TRY(cusparseCreateCsr(&s.matrix, 2, 2, 1, s.p, s.p, s.p, i64, i32, zero, real)),
      TRY(cusparseSpMM_bufferSize(s.handle, conjugate, plain, s.one, s.a, s.b, s.one, s.b, real,
                                  CUSPARSE_SPMM_ALG_DEFAULT, &s.size)),
      TRY(cusparseSpMM_bufferSize(s.handle, plain, conjugate, s.one, s.a, Dense{f32, Matrix{2, 4}}, s.one,
                                  s.b, real, CUSPARSE_SPMM_ALG_DEFAULT, &s.size)),
      TRY(cusparseCreateDnVec(&s.vector, -1, s.p, real)),
      TRY(cusparseCreateDnVec(&s.vector, 0, nullptr, real)),
      TRY(cusparseCreateDnVec(&s.vector, 2, nullptr, real)),
      TRY(cusparseCreateSpVec(&s.sparse_vector, 2, 3, s.p, s.p, i32, zero, real)),
      TRY(cusparseCreateDnMat(&s.dense, 4, 2, 3, s.p, real, by_columns)),
      TRY(cusparseCreateDnMat(&s.dense, 4, 2, 2, nullptr, real, by_rows)),
      TRY(cusparseCreateDnMat(&s.dense, 0, 2, 0, nullptr, real, by_columns)),
      TRY(cusparseDnMatSetStridedBatch(s.b, 0, 0)),
      TRY(cusparseCooSetStridedBatch(Sparse{f32, identity(2)}, 2, 4)),
      TRY(cusparseSpMatGetAttribute(s.a, CUSPARSE_SPMAT_FILL_MODE, &s.value, 2)),
      TRY(cusparseSpMV_bufferSize(s.handle, plain, s.one, s.a, s.shorter, s.one, s.x, real, mv, &s.size)),
      TRY(cusparseSpMV_bufferSize(s.handle, plain, nullptr, s.a, s.x, s.one, s.x, real, mv, &s.size)),
      TRY(cusparseSpMV_bufferSize(s.handle, plain, s.one, nullptr, s.x, s.one, s.x, real, mv, &s.size)),
      TRY(cusparseSpMV_bufferSize(s.handle, plain, s.one, s.a, s.x, s.one, s.x, CUDA_C_64F, mv, &s.size)),
      TRY(cusparseSpMV_bufferSize(s.handle, invalid<cusparseOperation_t>(), s.one, s.a, s.x, s.one, s.x, real,
                                  mv, &s.size)),
      TRY(cusparseSpMM_bufferSize(s.handle, plain, plain, s.one, s.a, s.b, s.one, s.c, real,
                                  CUSPARSE_SPMM_ALG_DEFAULT, &s.size)),
      TRY(cusparseSparseToDense_bufferSize(s.handle, s.a, s.b, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, &s.size)),
      TRY(cusparseXcoo2csr(s.handle, s.p, -1, 2, s.p, zero)),
      TRY(cusparseCreateIdentityPermutation(s.handle, -1, s.p)),
  });
}
