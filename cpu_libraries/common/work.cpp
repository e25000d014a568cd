#include "cpu_libraries/common/work.hpp"

#include <map>
#include <mutex>

namespace opencudart::libraries {
namespace {

struct Faulted {};

// On any other driver it traps.
CUkernel kernel_for(const char* function) {
  static std::mutex& mutex = *new std::mutex;
  static auto& kernels = *new std::map<const char*, CUkernel>;
  const std::scoped_lock lock{mutex};
  CUkernel& kernel = kernels[function];
  if (kernel != nullptr) return kernel;
  const std::string name = fmt::format("{}{}", library_kernel_prefix, function);
  const std::string text = fmt::format(
      ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry {}(.param .align 16 .b8 call[{}]) {{ "
      "trap; }}",
      name, sizeof(LibraryCall));
  CUlibrary library = nullptr;
  check(cuLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  check(cuLibraryGetKernel(&kernel, library, name.c_str()));
  return kernel;
}

uint64_t bytes_in(int64_t count, size_t element_size) {
  uint64_t bytes = 0;
  return __builtin_mul_overflow(count, element_size, &bytes) ? UINT64_MAX : bytes;
}

}  // namespace

std::byte* Device::locate(const char* name, Use use, const void* first, size_t element_size, int64_t rows,
                          int64_t columns, int64_t pitch) const {
  if (rows <= 0 || columns <= 0) return nullptr;
  std::byte* const bytes =
      driver_.locate({name, use, reinterpret_cast<uintptr_t>(first), bytes_in(rows, element_size),
                      static_cast<uint64_t>(columns), bytes_in(pitch, element_size)});
  if (bytes == nullptr) throw Faulted{};
  return bytes;
}

void Device::fail(const std::string& why) const {
  driver_.fail(why.c_str());
  throw Faulted{};
}

Scalar::Scalar(const char* name, const void* place, cudaDataType type, bool is_on_device)
    : name_(name), on_device_(is_on_device ? place : nullptr), type_(type) {
  require(place != nullptr, this_library.null_pointer, "{} is null", name);
  if (!is_on_device) value_ = read_number(type, static_cast<const std::byte*>(place));
}

DoubleComplex Scalar::read(const Device& device) const {
  if (on_device_ == nullptr) return value_;
  return read_number(type_, device.locate(name_, Use::read, on_device_, size_of(type_), 1));
}

void run_guarded(LibraryDevice& driver, void (*run)(const void* work, const Device& device),
                 const void* work) noexcept {
  try {
    run(work, Device{driver});
  } catch (const Faulted&) {  // NOLINT(bugprone-empty-catch): the driver knows.
  } catch (const std::exception& error) {
    driver.fail(error.what());
  }
}

void launch_call(CUstream stream, const LibraryCall& call) {
  use_context();
  void* argument = const_cast<LibraryCall*>(&call);
  check(cuLaunchKernel(reinterpret_cast<CUfunction>(kernel_for(current_function())), 1, 1, 1, 1, 1, 1, 0,
                       stream, &argument, nullptr));
}

}  // namespace opencudart::libraries
