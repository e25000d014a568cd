#include "cpu_libraries/blaslt/epilogue.hpp"

#include <numbers>

namespace opencudart::libraries::blas {
namespace {

// The header composes each epilogue of these.
constexpr uint32_t aux = CUBLASLT_EPILOGUE_RELU_AUX ^ CUBLASLT_EPILOGUE_RELU;
constexpr uint32_t adds_bias = CUBLASLT_EPILOGUE_BIAS;
constexpr uint32_t relu = CUBLASLT_EPILOGUE_RELU;
constexpr uint32_t gelu = CUBLASLT_EPILOGUE_GELU;
constexpr uint32_t relu_gradient = CUBLASLT_EPILOGUE_DRELU ^ aux;
constexpr uint32_t gelu_gradient = CUBLASLT_EPILOGUE_DGELU ^ aux;
constexpr uint32_t sums_d = CUBLASLT_EPILOGUE_DRELU_BGRAD ^ CUBLASLT_EPILOGUE_DRELU;
constexpr uint32_t sums_a = CUBLASLT_EPILOGUE_BGRADA;
constexpr uint32_t sums_b = CUBLASLT_EPILOGUE_BGRADB;

bool is_epilogue(uint32_t kind) {
  const uint32_t activation = kind & ~(adds_bias | aux);
  const uint32_t gradient = kind & ~sums_d;
  return kind == 0 || kind == adds_bias || kind == sums_a || kind == sums_b || activation == relu ||
         activation == gelu || gradient == CUBLASLT_EPILOGUE_DRELU || gradient == CUBLASLT_EPILOGUE_DGELU;
}

// The manual's GELU is the approximation by tanh.
template <typename T>
struct Gelu {
  static constexpr T scale = std::numbers::sqrt2_v<T> * std::numbers::inv_sqrtpi_v<T>;
  static constexpr T cubic = 0.044715;

  static T gate(T x) { return std::tanh(scale * (x + cubic * x * x * x)); }
  static T of(T x) { return x * (1 + gate(x)) / 2; }

  static T slope(T x) {
    const T open = gate(x);
    return (1 + open + x * (1 - open * open) * scale * (1 + 3 * cubic * x * x)) / 2;
  }
};

// `element(line, index)` is summed over each index below `length`.
template <typename T, typename Element>
void store_sums(const Device& device, const Matrix& target, int64_t problem, int64_t length,
                const Element& element) {
  const Mapped<T> out{device, target, Use::write, problem};
  const Scratch<double> sums{1, target.rows};
  for (int64_t index = 0; index < length; ++index) {
    for (int64_t line = 0; line < target.rows; ++line) sums[line] += element(line, index);
  }
  for (int64_t line = 0; line < target.rows; ++line) out(line, 0) = static_cast<T>(sums[line]);
  out.store();
}

}  // namespace

Epilogue::Epilogue(const MatmulDescriptor& descriptor, const Operand& d)
    : kind_(descriptor.epilogue & ~uint32_t{CUBLASLT_EPILOGUE_DEFAULT}) {
  const cudaDataType bias_type = d.type() == CUDA_R_8I ? CUDA_R_32F : d.type();
  bias_ = {"the bias",
           {descriptor.bias, bias_type, descriptor.bias_stride},
           has(sums_b) ? d.columns() : d.rows(),
           1,
           0};
  aux_ = {"the auxiliary matrix",
          {descriptor.aux, d.type(), descriptor.aux_stride},
          d.rows(),
          d.columns(),
          descriptor.aux_ld};
  require(descriptor.epilogue != 0 && is_epilogue(kind_), CUBLAS_STATUS_INVALID_VALUE,
          "{} is not an epilogue", descriptor.epilogue);
  if (kind_ == 0) return;
  require(!d.is_transposed || kind_ == relu || kind_ == gelu, CUBLAS_STATUS_NOT_SUPPORTED,
          "the epilogue needs D in column order");
  require(!has_two_parts(d.type()) && d.type() != CUDA_R_32I, CUBLAS_STATUS_NOT_SUPPORTED,
          "D's type takes no epilogue");
  require(descriptor.bias_type == default_type || descriptor.bias_type == static_cast<int>(bias_type),
          CUBLAS_STATUS_INVALID_VALUE, "the bias's type does not suit D's");
  if (d.stored.first.is_list) unsupported("an epilogue in a batch of pointers");
  if (!has(aux)) return;
  const bool is_mask = has(relu | relu_gradient);
  require(is_mask || descriptor.aux_type == default_type || descriptor.aux_type == static_cast<int>(d.type()),
          CUBLAS_STATUS_INVALID_VALUE, "the auxiliary matrix's type is not D's");
  const int64_t multiple = is_mask ? 128 : 8;
  require(aux_.ld == 0 || (aux_.ld >= aux_.rows && aux_.ld % multiple == 0), CUBLAS_STATUS_INVALID_VALUE,
          "the auxiliary matrix's leading dimension must hold D's rows and be a multiple of {}", multiple);
  if (is_mask)
    aux_ = {aux_.name,
            {descriptor.aux, CUDA_R_8I, descriptor.aux_stride / 8},
            (aux_.rows + 7) / 8,
            aux_.columns,
            aux_.ld / 8};
}

void Epilogue::require_pointers() const {
  require(has(adds_bias | sums_d | sums_a | sums_b) == (bias_.first.address != nullptr),
          CUBLAS_STATUS_INVALID_VALUE,
          "the bias's pointer must be set if the epilogue uses it, and only then");
  require(!has(aux) || (aux_.first.address != nullptr && aux_.ld != 0), CUBLAS_STATUS_NOT_SUPPORTED,
          "the epilogue needs an auxiliary matrix");
}

template <typename T>
void Epilogue::apply(const Device& device, const View<T>& sums, int64_t problem) const {
  if (has(adds_bias)) {
    const Mapped<T> bias{device, bias_, Use::read, problem};
    for_each_element(sums, [&](int64_t i, int64_t j) { sums(i, j) += bias(i, 0); });
  }
  if (has(relu | relu_gradient)) apply_relu(device, sums, problem);
  if (has(gelu | gelu_gradient)) apply_gelu(device, sums, problem);
  if (has(sums_d)) store_sums<T>(device, bias_, problem, sums.columns, sums);
}

template <typename T>
void Epilogue::apply_relu(const Device& device, const View<T>& sums, int64_t problem) const {
  if (has(aux)) {
    const auto* const first = static_cast<const uint8_t*>(aux_.first.in_problem(device, aux_.name, problem));
    // The bits past the last row are kept.
    const Use use = !has(relu) ? Use::read : sums.rows % 8 == 0 ? Use::write : Use::update;
    const View<uint8_t> mask{
        device.matrix(aux_.name, use, const_cast<uint8_t*>(first), aux_.rows, aux_.columns, aux_.ld),
        aux_.rows, aux_.columns, aux_.ld};
    for_each_element(sums, [&](int64_t i, int64_t j) {
      uint8_t& byte = mask(i / 8, j);
      const int bit = 1 << i % 8;
      if (has(relu)) {
        byte = sums(i, j) >= 0 ? byte | bit : byte & ~bit;
      } else if ((byte & bit) == 0) {
        sums(i, j) = 0;
      }
    });
  }
  if (has(relu))
    for_each_element(sums, [&](int64_t i, int64_t j) { sums(i, j) = std::max<T>(sums(i, j), 0); });
}

template <typename T>
void Epilogue::apply_gelu(const Device& device, const View<T>& sums, int64_t problem) const {
  const Mapped<T> inputs{device, has(aux) ? aux_ : Matrix{}, has(gelu) ? Use::write : Use::read, problem};
  if (has(gelu_gradient))
    return for_each_element(sums, [&](int64_t i, int64_t j) { sums(i, j) *= Gelu<T>::slope(inputs(i, j)); });
  for_each_element(inputs, [&](int64_t i, int64_t j) { inputs(i, j) = sums(i, j); });
  inputs.store();
  for_each_element(sums, [&](int64_t i, int64_t j) { sums(i, j) = Gelu<T>::of(sums(i, j)); });
}

template <typename T>
void Epilogue::reduce_inputs(const Device& device, const Operand& a, const Operand& b,
                             int64_t problem) const {
  if (!has(sums_a | sums_b)) return;
  const Mapped<T> input{device, (has(sums_a) ? a : b).stored, Use::read, problem};
  store_sums<T>(device, bias_, problem, a.columns(), [&](int64_t line, int64_t k) {
    return has(sums_a) ? a.value(input, line, k) : b.value(input, k, line);
  });
}

template void Epilogue::apply(const Device&, const View<float>&, int64_t) const;
template void Epilogue::apply(const Device&, const View<double>&, int64_t) const;
template void Epilogue::reduce_inputs<float>(const Device&, const Operand&, const Operand&, int64_t) const;
template void Epilogue::reduce_inputs<double>(const Device&, const Operand&, const Operand&, int64_t) const;

}  // namespace opencudart::libraries::blas
