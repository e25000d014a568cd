// Sparse vectors: their descriptors, gathering and scattering.
#include "cpu_libraries/sparse/elements.hpp"
#include "cpu_libraries/sparse/pattern.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

namespace {

cusparseSpVecDescr sparse_vector(int64_t size, int64_t nnz, const IndexArray& indices,
                                 const ValueArray& values, cusparseIndexBase_t base) {
  check_sizes({size, nnz});
  require(nnz <= size, invalid_value, "a vector of {} has {} elements", size, nnz);
  check_fits(indices, size);
  return {size, nnz, indices, values, named(base, CUSPARSE_INDEX_BASE_ONE)};
}

void move_elements(cusparseHandle_t handle, const cusparseSpVecDescr& x, const cusparseDnVecDescr& y,
                   bool gathers) {
  require(x.size == y.size, invalid_value, "X has {} elements and Y has {}", x.size, y.size);
  require(x.values.type == y.values.type, not_supported, "the types of X and Y differ");
  check_readable(x.indices, x.values);
  launch(required(handle).stream, [=](const Device& device) {
    const Indices indices{device, "X's indices", Use::read, x.indices, x.nnz, x.base};
    const Elements packed{device, "X's values", gathers ? Use::write : Use::read, x.values, x.nnz};
    const Elements spread{device, "Y", gathers ? Use::read : Use::update, y.values, y.size};
    for (int64_t at = 0; at < x.nnz; ++at) {
      const int64_t index = indices.get(at, y.size);
      gathers ? packed.copy(at, spread, index) : spread.copy(index, packed, at);
    }
  });
}

}  // namespace

extern "C" {

// Each function has a second form, for descriptors of constant data.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define VECTOR(Const, Void)                                                                                  \
  cusparseStatus_t cusparseCreate##Const##SpVec(                                                             \
      cusparse##Const##SpVecDescr_t* descr, int64_t size, int64_t nnz, Void* indices, Void* values,          \
      cusparseIndexType_t idxType, cusparseIndexBase_t idxBase, cudaDataType valueType) {                    \
    return enter(                                                                                            \
        [&] { create(descr, sparse_vector(size, nnz, {indices, idxType}, {values, valueType}, idxBase)); }); \
  }                                                                                                          \
  cusparseStatus_t cusparse##Const##SpVecGet(                                                                \
      cusparse##Const##SpVecDescr_t descr, int64_t* size, int64_t* nnz, Void** indices, Void** values,       \
      cusparseIndexType_t* idxType, cusparseIndexBase_t* idxBase, cudaDataType* valueType) {                 \
    return enter([&] {                                                                                       \
      required(size) = required(descr).size;                                                                 \
      required(nnz) = descr->nnz;                                                                            \
      give(indices, descr->indices.first);                                                                   \
      give(values, descr->values.first);                                                                     \
      required(idxType) = descr->indices.type;                                                               \
      required(idxBase) = descr->base;                                                                       \
      required(valueType) = descr->values.type;                                                              \
    });                                                                                                      \
  }                                                                                                          \
  cusparseStatus_t cusparse##Const##SpVecGetValues(cusparse##Const##SpVecDescr_t descr, Void** values) {     \
    return enter([&] { give(values, required(descr).values.first); });                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)
VECTOR(, void)
VECTOR(Const, const void)

cusparseStatus_t cusparseDestroySpVec(cusparseConstSpVecDescr_t descr) {
  return enter([&] { delete descr; });
}

cusparseStatus_t cusparseSpVecGetIndexBase(cusparseConstSpVecDescr_t descr, cusparseIndexBase_t* idxBase) {
  return enter([&] { required(idxBase) = required(descr).base; });
}

cusparseStatus_t cusparseSpVecSetValues(cusparseSpVecDescr_t descr, void* values) {
  return enter([&] { required(descr).values.first = values; });
}

cusparseStatus_t cusparseGather(cusparseHandle_t handle, cusparseConstDnVecDescr_t vecY,
                                cusparseSpVecDescr_t vecX) {
  return enter([&] { move_elements(handle, required(vecX), required(vecY), true); });
}

cusparseStatus_t cusparseScatter(cusparseHandle_t handle, cusparseConstSpVecDescr_t vecX,
                                 cusparseDnVecDescr_t vecY) {
  return enter([&] { move_elements(handle, required(vecX), required(vecY), false); });
}

}  // extern "C"
