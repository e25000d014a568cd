#include "cpu_libraries/blas/handle.hpp"

#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

template <typename Value>
void give(Value* place, Value value) {
  require(place != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the result's pointer is null");
  *place = value;
}

bool is_between(int value, int least, int most) { return value >= least && value <= most; }

int multiprocessors() {
  CUdevice device = 0;
  int count = 0;
  use_context();
  check(cuCtxGetDevice(&device));
  check(cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
  return count;
}

}  // namespace

Result::Result(const Handle& handle, const char* name, Pointer place)
    : name_(name), place_(place), is_on_device_(handle.has_scalars_on_device()) {
  require(place.address != nullptr, CUBLAS_STATUS_MAPPING_ERROR, "{} is null", name);
}

std::byte* Result::bytes(const Device& device, Use use, size_t size, int64_t index) const {
  const void* const address = advanced(place_.address, index, size);
  return is_on_device_ ? device.locate(name_, use, address, size, 1)
                       : static_cast<std::byte*>(const_cast<void*>(address));
}

DoubleComplex Result::get(const Device& device, int64_t index) const {
  return read_number(place_.type, bytes(device, Use::read, size_of(place_.type), index));
}

void Result::set(const Device& device, DoubleComplex value, int64_t index) const {
  write_number(place_.type, value, bytes(device, Use::write, size_of(place_.type), index));
}

void finish(const Handle& handle) {
  if (!handle.has_scalars_on_device()) wait_for(handle.stream);
}

extern "C" cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return enter([&] {
    require(handle != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the handle's pointer is null");
    use_context();
    *handle = new Handle;
  });
}

// Work never refers to a handle, so there is nothing to wait for.
extern "C" cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return enter([&] { delete &handle_of(handle); });
}

// Our work takes its scratch memory from the host.
ENTRY_POINT(cublasSetWorkspace_v2, (void* /*workspace*/, size_t /*workspaceSizeInBytes*/), )

#define SETTING(name, Type, member, is_valid)                                              \
  ENTRY_POINT(cublasGet##name, (Same<Type> * value), give(value, it.member))               \
  ENTRY_POINT(cublasSet##name, (Type value),                                               \
              require(is_valid, CUBLAS_STATUS_INVALID_VALUE, "the value is out of range"); \
              it.member = value)

SETTING(Stream_v2, cudaStream_t, stream, true)
SETTING(PointerMode_v2, cublasPointerMode_t, pointer_mode, is_between(value, 0, CUBLAS_POINTER_MODE_DEVICE))
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, is_between(value, 0, CUBLAS_ATOMICS_ALLOWED))
SETTING(MathMode, cublasMath_t, math_mode,
        is_between(value, 0, 2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION - 1))
SETTING(SmCountTarget, int, sm_count_target, is_between(value, 0, multiprocessors()))
SETTING(EmulationStrategy, cublasEmulationStrategy_t, emulation_strategy,
        is_between(value, 0, CUBLAS_EMULATION_STRATEGY_EAGER))
SETTING(EmulationSpecialValuesSupport, cudaEmulationSpecialValuesSupport, special_values, true)
SETTING(FixedPointEmulationMantissaControl, cudaEmulationMantissaControl, mantissa_control,
        is_between(value, 0, CUDA_EMULATION_MANTISSA_CONTROL_FIXED))
SETTING(FixedPointEmulationMaxMantissaBitCount, int, max_mantissa_bits, value >= 0)
SETTING(FixedPointEmulationMantissaBitOffset, int, mantissa_bit_offset, true)
SETTING(FixedPointEmulationMantissaBitCountPointer, int*, mantissa_bit_count, true)

}  // namespace opencudart::libraries::blas
