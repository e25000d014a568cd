#include "cpu_libraries/sparse/elements.hpp"

namespace opencudart::libraries::sparse {
namespace {

template <typename T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

template <typename Narrow>
double load_half(const std::byte* bytes) {
  return static_cast<float>(load<Narrow>(bytes));
}

}  // namespace

size_t size_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I: return 1;
    case CUDA_R_16F:
    case CUDA_R_16BF: return 2;
    case CUDA_R_32I:
    case CUDA_R_32F:
    case CUDA_C_16F:
    case CUDA_C_16BF: return 4;
    case CUDA_R_64F:
    case CUDA_C_32F: return 8;
    case CUDA_C_64F: return 16;
    default: return 0;
  }
}

void check_readable(const IndexArray& indices, const ValueArray& values) {
  require(size_of(indices.type) != 0, not_supported, "an index has neither 32 nor 64 bits");
  if (size_of(values.type) == 0) unsupported(fmt::format("data type {}", static_cast<int>(values.type)));
}

void check_types(cudaDataType compute, std::initializer_list<SparseMatrix> sparse,
                 std::initializer_list<DenseMatrix> dense) {
  if (compute != CUDA_R_32F && compute != CUDA_R_64F && compute != CUDA_C_32F && compute != CUDA_C_64F)
    unsupported(fmt::format("computing in data type {}", static_cast<int>(compute)));
  const auto check_type = [compute](cudaDataType type) {
    const bool is_half = type == CUDA_R_16F || type == CUDA_R_16BF;
    require(compute == (is_half ? CUDA_R_32F : type), not_supported,
            "data type {} is not computed with in data type {}", static_cast<int>(type),
            static_cast<int>(compute));
  };
  for (const SparseMatrix& a : sparse) {
    check_readable(a.inner, a.values);
    check_type(a.values.type);
  }
  for (const DenseMatrix& a : dense) check_type(a.values.type);
}

bool conjugates(cusparseOperation_t operation, cudaDataType compute) {
  if (operation != CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) return false;
  require(compute == CUDA_C_32F || compute == CUDA_C_64F, invalid_value, "a real matrix is conjugated");
  return true;
}

Factor::Factor(const char* name, cusparseHandle_t handle, const void* place, cudaDataType type)
    : name_(name) {
  require(place != nullptr, invalid_value, "{} is null", name);
  if (given(handle).has_scalars_on_device) {
    on_device_ = place;
  } else {
    std::memcpy(bytes_.data(), place, size_of(type));
  }
}

DoubleComplex Elements::widened(int64_t position) const {
  const std::byte* const bytes = at(position);
  switch (type_) {
    case CUDA_R_8I: return load<int8_t>(bytes);
    case CUDA_R_32I: return load<int32_t>(bytes);
    case CUDA_R_16F: return load_half<Half>(bytes);
    case CUDA_R_16BF: return load_half<Bfloat16>(bytes);
    case CUDA_R_32F: return load<float>(bytes);
    case CUDA_R_64F: return load<double>(bytes);
    case CUDA_C_16F: return {load_half<Half>(bytes), load_half<Half>(bytes + 2)};
    case CUDA_C_16BF: return {load_half<Bfloat16>(bytes), load_half<Bfloat16>(bytes + 2)};
    case CUDA_C_32F: return load<Complex>(bytes);
    default: return load<DoubleComplex>(bytes);
  }
}

void Elements::narrow(int64_t position, float value) const {
  const uint16_t bits = type_ == CUDA_R_16F ? std::bit_cast<uint16_t>(Half{value}) : Bfloat16{value}.bits;
  std::memcpy(at(position), &bits, sizeof bits);
}

DenseElements::DenseElements(const Device& device, const char* name, Use use, const DenseMatrix& a)
    : Elements{device,
               name,
               use,
               a.values,
               a.order == CUSPARSE_ORDER_COL ? a.rows : a.columns,
               a.order == CUSPARSE_ORDER_COL ? a.columns : a.rows,
               a.ld},
      rows_(a.rows),
      row_step_(a.order == CUSPARSE_ORDER_COL ? 1 : a.ld),
      column_step_(a.order == CUSPARSE_ORDER_COL ? a.ld : 1) {}

}  // namespace opencudart::libraries::sparse
