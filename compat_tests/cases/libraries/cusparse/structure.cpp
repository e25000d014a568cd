// Calls that make a sparse matrix's structure: conversions, sorts, sums and products.
#include "compat_tests/cases/libraries/cusparse/sparse.hpp"

using namespace matrices;
using compat::observe;
using compat::words;

COMPAT_CASE("conversion/from dense to sparse and back") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"dense"};
  for (const Type type : {f32, c64})
    for (const Indexing how : indexings)
      for (const cusparseOrder_t order : {by_columns, by_rows}) {
        const Dense from{type, thin_matrix(type, 4, 5, random), order},
            to{type, whole_matrix(type, 4, 5, random), order};
        Sparse a{type, Matrix{4, 5}, how};
        size_t size = 0;
        PREPARE(cusparseDenseToSparse_bufferSize(handle, from, a, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, &size));
        const Pointer buffer = workspace(size);
        PREPARE(cusparseDenseToSparse_analysis(handle, from, a, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
        const std::string offsets = a.outer.text();
        a.grow();
        PREPARE(cusparseDenseToSparse_convert(handle, from, a, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer));
        PREPARE(cusparseSparseToDense_bufferSize(handle, a, to, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, &size));
        PREPARE(cusparseSparseToDense(handle, a, to, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, workspace(size)));
        observe(words(type.name, how.name(), order),
                words(offsets, a.text(), to.read().values == from.read().values, to.stored.padding()));
      }
}

COMPAT_CASE("conversion/from CSR to CSC and COO") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"formats"};
  for (const int base : {0, 1}) {
    for (const Type type : types)
      for (const cusparseAction_t action : {CUSPARSE_ACTION_SYMBOLIC, CUSPARSE_ACTION_NUMERIC}) {
        const Sparse a{type, thin_matrix(type, 4, 6, random), {csr, base}};
        const Integers offsets = unset(7), rows = unset(a.nnz);
        const Stored values{type, a.nnz};
        size_t size = 0;
        PREPARE(cusparseCsr2cscEx2_bufferSize(handle, 4, 6, a.nnz, a.values, a.outer, a.inner, values,
                                              offsets, rows, type.code, action, a.how.index_base(),
                                              CUSPARSE_CSR2CSC_ALG1, &size));
        PREPARE(cusparseCsr2cscEx2(handle, 4, 6, a.nnz, a.values, a.outer, a.inner, values, offsets, rows,
                                   type.code, action, a.how.index_base(), CUSPARSE_CSR2CSC_ALG1,
                                   workspace(size)));
        observe(words(type.name, base, action), words(offsets.text(), rows.text(), values.digest()));
      }
    const Sparse a{f32, thin_matrix(f32, 5, 4, random), {csr, base}};
    const Integers rows = unset(a.nnz), offsets = unset(7), none = unset(3);
    OBSERVE(cusparseXcsr2coo(handle, a.outer, a.nnz, 5, rows, a.how.index_base()));
    OBSERVE(rows.text());
    OBSERVE(cusparseXcoo2csr(handle, rows, a.nnz, 6, offsets, a.how.index_base()));
    OBSERVE(offsets.text());
    OBSERVE(cusparseXcoo2csr(handle, rows, 0, 2, none, a.how.index_base()));
    OBSERVE(none.text());
  }
}

COMPAT_CASE("conversion/sorts carry a permutation along") {
  cusparseHandle_t handle = new_handle();
  size_t size = 0;
  for (const auto sort : {cusparseXcoosortByRow, cusparseXcoosortByColumn}) {
    const Integers rows{{2, 0, 2, 1, 0, 2, 0}}, columns{{3, 2, 0, 1, 0, 3, 3}}, p = unset(7);
    PREPARE(cusparseCreateIdentityPermutation(handle, 7, p));
    PREPARE(cusparseXcoosort_bufferSizeExt(handle, 3, 4, 7, rows, columns, &size));
    PREPARE(sort(handle, 3, 4, 7, rows, columns, p, workspace(size)));
    OBSERVE(words(rows.text(), columns.text(), p.text()));
  }
  for (const int base : {0, 1})
    for (const bool is_csr : {true, false}) {
      const Integers offsets{{base, base + 3, base + 3, base + 6, base + 6}}, indices{{3, 1, 2, 2, 1, 2}},
          p{{5, 4, 3, 2, 1, 0}};
      PREPARE((is_csr ? cusparseXcsrsort_bufferSizeExt : cusparseXcscsort_bufferSizeExt)(
          handle, 4, 4, 6, offsets, indices, &size));
      PREPARE((is_csr ? cusparseXcsrsort : cusparseXcscsort)(handle, 4, 4, 6, legacy_descriptor(base),
                                                             offsets, indices, p, workspace(size)));
      observe(words(base, is_csr), words(indices.text(), p.text()));
    }
}

COMPAT_CASE("conversion/the elements that are not zero are counted") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"nnz"};
  for (const Type type : types)
    for (const cusparseDirection_t direction : {CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN}) {
      const Stored a{type, thin_matrix(type, 4, 6, random)};
      const Integers counts = unset(6), on_device = unset();
      int on_host = -1;
      PREPARE(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_HOST));
      PREPARE(
          call(type, FAMILY(nnz), handle, direction, 4, 6, legacy_descriptor(0), a, a.ld, counts, &on_host));
      PREPARE(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
      PREPARE(
          call(type, FAMILY(nnz), handle, direction, 4, 6, legacy_descriptor(0), a, a.ld, counts, on_device));
      observe(words(type.name, direction), words(counts.text(), on_host, on_device.text()));
    }
}

COMPAT_CASE("vectors/elements are gathered and scattered") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"gather"};
  for (const Type type : types)
    for (const Indexing how : {indexings[0], indexings[1]}) {
      const Vector from{type, whole_matrix(type, 6, 1, random)}, to{type, whole_matrix(type, 6, 1, random)};
      const Stored values{type, 3};
      cusparseSpVecDescr_t x = nullptr;
      PREPARE(cusparseCreateSpVec(&x, 6, 3, Integers{{4, 1, 5}, how.is_wide}, values, how.type(),
                                  how.index_base(), type.code));
      observe(words(type.name, how.name()), outcome(cusparseGather(handle, from, x), values));
      observe("scattered", outcome(cusparseScatter(handle, x, to), to.stored));
      PREPARE(cusparseDestroySpVec(x));
    }
}

COMPAT_CASE("sums/csrgeam2 keeps the union of two structures") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"geam"};
  for (const Type type : types)
    for (const int base : {0, 1}) {
      const Sparse a{type, thin_matrix(type, 4, 5, random), {csr, base}},
          b{type, thin_matrix(type, 4, 5, random), {csr, base}};
      cusparseMatDescr_t form = legacy_descriptor(base);
      const Factor alpha{type, {2, 1}}, beta{type, -2};
      const Integers offsets = unset(5);
      size_t size = 0;
      int nnz = -1;
      PREPARE(call(type, FAMILY(csrgeam2_bufferSizeExt), handle, 4, 5, alpha, form, a.nnz, a.values, a.outer,
                   a.inner, beta, form, b.nnz, b.values, b.outer, b.inner, form, nullptr, offsets, nullptr,
                   &size));
      const Pointer buffer = workspace(size);
      PREPARE(cusparseXcsrgeam2Nnz(handle, 4, 5, form, a.nnz, a.outer, a.inner, form, b.nnz, b.outer, b.inner,
                                   form, offsets, &nnz, buffer));
      const Integers columns = unset(nnz);
      const Stored values{type, nnz};
      PREPARE(call(type, FAMILY(csrgeam2), handle, 4, 5, alpha, form, a.nnz, a.values, a.outer, a.inner, beta,
                   form, b.nnz, b.values, b.outer, b.inner, form, values, offsets, columns, buffer));
      observe(words(type.name, base), words(nnz, offsets.text(), columns.text(), values.digest()));
    }
}

COMPAT_CASE("spgemm/a product is sized, computed and copied") {
  cusparseHandle_t handle = new_handle();
  corpus::Random random{"spgemm"};
  constexpr auto algorithm = CUSPARSE_SPGEMM_DEFAULT;
  for (const Type type : types)
    for (const auto& [how, factor] :
         {std::pair{Indexing{}, 0.0}, {{csr, 1}, 0}, {{csr, 0, true}, 0}, {{}, 3}}) {
      const Matrix left = thin_matrix(type, 4, 5, random), right = thin_matrix(type, 5, 6, random);
      const Sparse a{type, left, how}, b{type, right, how};
      // With a beta, C must have the product's structure.
      const auto ones = [](const Matrix& m) {
        return generate(m.rows, m.columns, [&](int i, int j) { return m(i, j) == 0.0 ? 0 : 1; });
      };
      Sparse c{type, factor == 0 ? Matrix{4, 6} : ones(left) * ones(right), how};
      const Factor alpha{type, {2, 1}}, beta{type, factor};
      cusparseSpGEMMDescr_t plan = nullptr;
      int64_t products = 0;
      PREPARE(cusparseSpGEMM_createDescr(&plan));
      for (const auto step : {cusparseSpGEMM_workEstimation, cusparseSpGEMM_compute}) {
        size_t size = 0;
        PREPARE(step(handle, plain, plain, alpha, a, b, beta, c, type.code, algorithm, plan, &size, nullptr));
        PREPARE(step(handle, plain, plain, alpha, a, b, beta, c, type.code, algorithm, plan, &size,
                     workspace(size)));
      }
      PREPARE(cusparseSpGEMM_getNumProducts(plan, &products));
      if (factor == 0) c.grow();
      PREPARE(cusparseSpGEMM_copy(handle, plain, plain, alpha, a, b, beta, c, type.code, algorithm, plan));
      observe(words(type.name, how.name(), factor), words(products, c.text()));
      PREPARE(cusparseSpGEMM_destroyDescr(plan));
    }
}
