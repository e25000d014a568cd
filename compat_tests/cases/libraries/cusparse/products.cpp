// Products of sparse and dense operands, and triangular systems.
#include "compat_tests/cases/libraries/cusparse/sparse.hpp"

using namespace matrices;
using compat::observe;
using compat::words;

namespace {

cusparseStatus_t spmv(cusparseHandle_t handle, cusparseOperation_t op, const void* alpha,
                      cusparseSpMatDescr_t a, cusparseDnVecDescr_t x, const void* beta,
                      cusparseDnVecDescr_t y, cudaDataType type) {
  constexpr auto algorithm = CUSPARSE_SPMV_ALG_DEFAULT;
  size_t size = 0;
  const auto status = cusparseSpMV_bufferSize(handle, op, alpha, a, x, beta, y, type, algorithm, &size);
  if (status != CUSPARSE_STATUS_SUCCESS) return status;
  return cusparseSpMV(handle, op, alpha, a, x, beta, y, type, algorithm, workspace(size));
}

cusparseStatus_t spmm(cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b,
                      const Sparse& a, cusparseDnMatDescr_t b, cusparseDnMatDescr_t c) {
  constexpr auto algorithm = CUSPARSE_SPMM_ALG_DEFAULT;
  const Type type = a.values.type;
  const Factor alpha{type, {2, 1}}, beta{type, -3};
  size_t size = 0;
  const auto status =
      cusparseSpMM_bufferSize(handle, op_a, op_b, alpha, a, b, beta, c, type.code, algorithm, &size);
  if (status != CUSPARSE_STATUS_SUCCESS) return status;
  const Pointer buffer = workspace(size);
  PREPARE(cusparseSpMM_preprocess(handle, op_a, op_b, alpha, a, b, beta, c, type.code, algorithm, buffer));
  return cusparseSpMM(handle, op_a, op_b, alpha, a, b, beta, c, type.code, algorithm, buffer);
}

// Both triangles have elements, and division by the diagonal is exact.
Sparse triangular(Type type, Indexing how, cusparseFillMode_t fill, cusparseDiagType_t diag,
                  corpus::Random& random) {
  const Sparse a{type, with_diagonal(thin_matrix(type, 5, 5, random), 2), how};
  PREPARE(cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
  PREPARE(cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_DIAG_TYPE, &diag, sizeof diag));
  return a;
}

}  // namespace

COMPAT_CASE("spmv/every type, format and operation") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"spmv"};
  for (const Type type : types)
    for (const Indexing how : indexings)
      for (const cusparseOperation_t op : {plain, transpose, conjugate}) {
        const Sparse a{type, thin_matrix(type, 7, 5, random), how};
        const Vector x{type, whole_matrix(type, op == plain ? 5 : 7, 1, random)};
        const Vector y{type, whole_matrix(type, op == plain ? 7 : 5, 1, random)};
        observe(
            words(type.name, how.name(), op),
            outcome(spmv(handle, op, Factor{type, {2, 1}}, a, x, Factor{type, -3}, y, type.code), y.stored));
      }
}

COMPAT_CASE("spmv/a beta of zero ignores y, and a matrix may be empty") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"edges"};
  for (const Indexing how : indexings) {
    const Vector x{f32, whole_matrix(f32, 4, 1, random)}, y{f32, {4, 1, Numbers(4, std::nan(""))}};
    const Sparse a{f32, thin_matrix(f32, 4, 4, random), how}, empty{f32, Matrix{4, 4}, how};
    observe(how.name(),
            outcome(spmv(handle, plain, Factor{f32, 1}, a, x, Factor{f32, 0}, y, CUDA_R_32F), y.stored));
    observe("empty",
            outcome(spmv(handle, plain, Factor{f32, 1}, empty, x, Factor{f32, 2}, y, CUDA_R_32F), y.stored));
  }
}

COMPAT_CASE("spmv/a matrix may be narrower than the vectors") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"mixed"};
  for (const auto& [narrow, wide] : {std::pair{f32, f64}, {f32, c32}, {f64, c64}, {f64, f32}}) {
    const Sparse a{narrow, thin_matrix(narrow, 4, 4, random)};
    const Vector x{wide, whole_matrix(wide, 4, 1, random)}, y{wide, Matrix{4, 1}};
    observe(words(narrow.name, "with", wide.name),
            outcome(spmv(handle, plain, Factor{wide, 1}, a, x, Factor{wide, 0}, y, wide.code), y.stored));
  }
}

COMPAT_CASE("spmv/halves are summed as floats") {
  cusparseHandle_t handle = new_handle();
  for (const auto& [code, format] : {std::pair{CUDA_R_16F, corpus::f16}, {CUDA_R_16BF, corpus::bf16}})
    for (const bool is_y_float : {false, true}) {
      const auto halves = [&, form = format](std::initializer_list<double> values) {
        std::vector<uint16_t> bits;
        for (const double value : values) bits.push_back(form.encode(value));
        return library::Operand<uint16_t>{bits};
      };
      const auto values = halves({4096, 1, -4096, 3}), x = halves({1, 1, 1}), y = halves({0, 0, 0, 0});
      cusparseSpMatDescr_t a = nullptr;
      cusparseDnVecDescr_t in = nullptr, out = nullptr;
      PREPARE(cusparseCreateCsr(&a, 2, 3, 4, Integers{{0, 3, 4}}, Integers{{0, 1, 2, 1}}, values.get(),
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, code));
      PREPARE(cusparseCreateDnVec(&in, 3, x.get(), code));
      PREPARE(cusparseCreateDnVec(&out, 2, y.get(), is_y_float ? CUDA_R_32F : code));
      const auto status = spmv(handle, plain, Factor{f32, 2}, a, in, Factor{f32, 0}, out, CUDA_R_32F);
      observe(words(code, is_y_float), words(status, fixture::hex_at(y.address(), 8)));
    }
}

COMPAT_CASE("spmv/a captured product reads its factors from the device at each launch") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"capture"};
  CUstream stream = fixture::new_stream();
  PREPARE(cusparseSetStream(handle, stream));
  PREPARE(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
  const Sparse a{f32, thin_matrix(f32, 6, 6, random)};
  const Vector x{f32, whole_matrix(f32, 6, 1, random)}, y{f32, whole_matrix(f32, 6, 1, random)};
  const Stored alpha = column_of(f32, {2}), beta = column_of(f32, {1});
  const Pointer buffer = workspace(fixture::mib);
  OBSERVE(cusparseSpMV_preprocess(handle, plain, alpha, a, x, beta, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                                  buffer));
  CUgraphExec graph = captured(stream, [&] {
    OBSERVE(cusparseSpMV(handle, plain, alpha, a, x, beta, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer));
  });
  PREPARE(cusparseDestroySpMat(a));
  for (const float factor : {3.0F, -5.0F}) {
    PREPARE(cuMemcpyHtoD(alpha.address, &factor, sizeof factor));
    PREPARE(cuGraphLaunch(graph, stream));
    OBSERVE(y.stored.digest());
  }
}

COMPAT_CASE("spmm/every operation and order") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"spmm"};
  for (const Type type : types)
    for (const Indexing how : {indexings[0], indexings[2], indexings[5]})
      for (const cusparseOperation_t op_a : operations_of(type))
        for (const cusparseOperation_t op_b : operations_of(type)) {
          const Sparse a{type, applied(op_a, thin_matrix(type, 6, 5, random)), how};
          std::string line;
          for (const cusparseOrder_t of_b : {by_columns, by_rows})
            for (const cusparseOrder_t of_c : {by_columns, by_rows}) {
              const Dense b{type, applied(op_b, whole_matrix(type, 5, 3, random)), of_b};
              const Dense c{type, whole_matrix(type, 6, 3, random), of_c};
              line = words(line, outcome(spmm(handle, op_a, op_b, a, b, c), c.stored));
            }
          observe(words(type.name, how.name(), op_a, op_b), line);
        }
}

COMPAT_CASE("spmm/the operands are batches of one size, and a stride may be zero") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"batches"};
  for (const cusparseFormat_t format : {csr, coo})
    for (const auto& [of_a, of_b] : {std::pair{2, 2}, {1, 2}, {2, 1}, {0, 2}}) {
      const Indexing how{format};
      const Matrix first = thin_matrix(f32, 4, 4, random);
      const Arrays one = compress(first, how), two = compress(transposed(first + first), how);
      const auto joined = [](auto front, const auto& back) {
        front.insert(front.end(), back.begin(), back.end());
        return front;
      };
      const Sparse a{f32, first, how};
      PREPARE((format == csr ? cusparseCsrSetPointers : cusparseCooSetPointers)(
          a, Integers{joined(one.outer, two.outer)}, Integers{joined(one.inner, two.inner)},
          column_of(f32, joined(one.values, two.values))));
      const int64_t step = of_a / 2;
      if (of_a != 1)
        PREPARE(format == csr ? cusparseCsrSetStridedBatch(a, 2, 5 * step, a.nnz * step)
                              : cusparseCooSetStridedBatch(a, 2, a.nnz * step));
      const Stored b{f32, whole_matrix(f32, 4, 6, random)}, c{f32, whole_matrix(f32, 4, 6, random)};
      const auto batch_in = [](const Stored& all, int count) {
        cusparseDnMatDescr_t batch = nullptr;
        PREPARE(cusparseCreateDnMat(&batch, 4, 3, all.ld, all, CUDA_R_32F, by_columns));
        if (count > 1) PREPARE(cusparseDnMatSetStridedBatch(batch, count, int64_t{3} * all.ld));
        return batch;
      };
      observe(words(format, of_a, of_b),
              outcome(spmm(handle, plain, plain, a, batch_in(b, of_b), batch_in(c, 2)), c));
    }
}

COMPAT_CASE("sddmm/a dense product is sampled") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"sddmm"};
  constexpr auto algorithm = CUSPARSE_SDDMM_ALG_DEFAULT;
  for (const Type type : types)
    for (const cusparseOperation_t op_a : {plain, transpose})
      for (const cusparseOperation_t op_b : {plain, transpose}) {
        const Dense a{type, applied(op_a, whole_matrix(type, 5, 3, random)), by_rows};
        const Dense b{type, applied(op_b, whole_matrix(type, 3, 6, random)), by_columns};
        const Sparse c{type, thin_matrix(type, 5, 6, random), indexings[op_a]};
        const Factor alpha{type, {2, 1}}, beta{type, -3};
        size_t size = 0;
        PREPARE(
            cusparseSDDMM_bufferSize(handle, op_a, op_b, alpha, a, b, beta, c, type.code, algorithm, &size));
        const Pointer buffer = workspace(size);
        PREPARE(
            cusparseSDDMM_preprocess(handle, op_a, op_b, alpha, a, b, beta, c, type.code, algorithm, buffer));
        observe(words(type.name, op_a, op_b),
                outcome(cusparseSDDMM(handle, op_a, op_b, alpha, a, b, beta, c, type.code, algorithm, buffer),
                        c.values));
      }
}

COMPAT_CASE("triangular/SpSV reads one triangle") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"spsv"};
  constexpr auto algorithm = CUSPARSE_SPSV_ALG_DEFAULT;
  for (const Type type : {f32, c64})
    for (const Indexing how : {indexings[0], indexings[5]})
      for (const cusparseOperation_t op : operations_of(type))
        for (const auto fill : {CUSPARSE_FILL_MODE_LOWER, CUSPARSE_FILL_MODE_UPPER})
          for (const auto diag : {CUSPARSE_DIAG_TYPE_NON_UNIT, CUSPARSE_DIAG_TYPE_UNIT}) {
            const Sparse a = triangular(type, how, fill, diag, random);
            const Vector x{type, whole_matrix(type, 5, 1, random)}, y{type, Matrix{5, 1}};
            const Factor alpha{type, 3};
            cusparseSpSVDescr_t plan = nullptr;
            size_t size = 0;
            PREPARE(cusparseSpSV_createDescr(&plan));
            PREPARE(cusparseSpSV_bufferSize(handle, op, alpha, a, x, y, type.code, algorithm, plan, &size));
            PREPARE(cusparseSpSV_analysis(handle, op, alpha, a, x, y, type.code, algorithm, plan,
                                          workspace(size)));
            observe(words(type.name, how.name(), op, fill, diag),
                    outcome(cusparseSpSV_solve(handle, op, alpha, a, x, y, type.code, algorithm, plan),
                            y.stored));
            PREPARE(cusparseSpSV_destroyDescr(plan));
          }
}

COMPAT_CASE("triangular/SpSM solves for several columns") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"spsm"};
  constexpr auto algorithm = CUSPARSE_SPSM_ALG_DEFAULT;
  for (const Type type : {f64, c32})
    for (const cusparseOperation_t op_a : operations_of(type))
      for (const cusparseOperation_t op_b : {plain, transpose})
        for (const cusparseOrder_t order : {by_columns, by_rows}) {
          const Sparse a =
              triangular(type, {}, CUSPARSE_FILL_MODE_LOWER, CUSPARSE_DIAG_TYPE_NON_UNIT, random);
          const Dense b{type, applied(op_b, whole_matrix(type, 5, 3, random)), order},
              c{type, Matrix{5, 3}, order};
          const Factor alpha{type, 3};
          cusparseSpSMDescr_t plan = nullptr;
          size_t size = 0;
          PREPARE(cusparseSpSM_createDescr(&plan));
          PREPARE(
              cusparseSpSM_bufferSize(handle, op_a, op_b, alpha, a, b, c, type.code, algorithm, plan, &size));
          PREPARE(cusparseSpSM_analysis(handle, op_a, op_b, alpha, a, b, c, type.code, algorithm, plan,
                                        workspace(size)));
          observe(words(type.name, op_a, op_b, order),
                  outcome(cusparseSpSM_solve(handle, op_a, op_b, alpha, a, b, c, type.code, algorithm, plan),
                          c.stored));
          PREPARE(cusparseSpSM_destroyDescr(plan));
        }
}
