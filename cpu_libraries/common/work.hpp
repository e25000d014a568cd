// A library's work in a stream, and how it reaches its operands.
#pragma once

#include <complex>
#include <cstring>
#include <span>

#include "base/interfaces/library_call.hpp"
#include "cpu_libraries/common/call.hpp"
#include "cpu_libraries/common/elements.hpp"

namespace opencudart::libraries {

using Use = LibraryOperand::Use;

// With a beta of zero the output is not read, so it may hold anything.
template <typename T>
Use output_use(T beta) {
  return beta == T{} ? Use::write : Use::update;
}

// Device memory, as work that is running sees it. A pointer that the program gave must never be followed
// except through this. A bad operand is reported as a kernel's would be, faults the context, and ends the
// work.
//
// Each function gives the host's address of the operand's first element, or null if it has no elements. Sizes
// count elements. `name` is the manual's, and lasts.
class Device {
 public:
  explicit Device(LibraryDevice& driver) : driver_(driver) {}

  // Columns of `rows` elements, `pitch` apart. A vector with an increment is one row.
  template <typename T>
  [[nodiscard]] T* matrix(const char* name, Use use, T* first, int64_t rows, int64_t columns,
                          int64_t pitch) const {
    return reinterpret_cast<T*>(locate(name, use, first, sizeof(T), rows, columns, pitch));
  }

  template <typename T>
  [[nodiscard]] std::span<T> array(const char* name, Use use, T* first, int64_t count) const {
    return {matrix(name, use, first, count, 1, 0), static_cast<size_t>(std::max<int64_t>(count, 0))};
  }

  template <typename T>
  [[nodiscard]] T load(const char* name, const T* place) const {
    T value;
    std::memcpy(static_cast<void*>(&value), array(name, Use::read, place, 1).data(), sizeof value);
    return value;
  }

  template <typename T>
  void store(const char* name, T* place, const T& value) const {
    std::memcpy(static_cast<void*>(array(name, Use::write, place, 1).data()), &value, sizeof value);
  }

  // For a type that is known only as the program runs.
  [[nodiscard]] std::byte* locate(const char* name, Use use, const void* first, size_t element_size,
                                  int64_t rows, int64_t columns = 1, int64_t pitch = 0) const;

  // For data that would lead outside an operand, such as a sparse matrix's index.
  [[noreturn]] void fail(const std::string& why) const;

 private:
  LibraryDevice& driver_;
};

// An input such as alpha. On the host it is read at once, and on the device when the work runs.
class Scalar {
 public:
  Scalar(const char* name, const void* place, cudaDataType type, bool is_on_device);
  explicit Scalar(double value) : value_(value) {}

  template <typename T>
  [[nodiscard]] T get(const Device& device) const {
    return number_as<T>(read(device));
  }

  [[nodiscard]] bool is_known_zero() const { return on_device_ == nullptr && value_ == 0.0; }

 private:
  [[nodiscard]] DoubleComplex read(const Device& device) const;

  const char* name_ = nullptr;
  const void* on_device_ = nullptr;
  cudaDataType type_ = CUDA_R_64F;
  DoubleComplex value_;
};

void launch_call(CUstream stream, const LibraryCall& call);
void run_guarded(LibraryDevice& driver, void (*run)(const void* work, const Device& device),
                 const void* work) noexcept;

// Has `work` run in the stream's order, or captured, as one kernel that bears the entry point's name. It is
// copied by its bytes, so it captures values and never refers to a handle or a descriptor, which may be gone
// by then. If it writes to the host's pageable memory, the caller goes on to `wait_for`.
template <typename Work>
void launch(CUstream stream, const Work& work) {
  static_assert(std::is_trivially_copy_constructible_v<Work> && std::is_trivially_destructible_v<Work>);
  static_assert(sizeof work <= sizeof LibraryCall::arguments && alignof(Work) <= 16);
  LibraryCall call{[](const LibraryCall& self, LibraryDevice& driver) noexcept {
    run_guarded(
        driver, [](const void* erased, const Device& device) { (*static_cast<const Work*>(erased))(device); },
        self.arguments.data());
  }};
  new (call.arguments.data()) Work{work};
  launch_call(stream, call);
}

// Launches `work.operator()<T>(device)`, for the working type of `type`.
template <typename Work>
void launch_as(CUstream stream, cudaDataType type, const Work& work) {
  launch(stream, [=](const Device& device) {
    with_working_type(type, [&]<typename T>() { work.template operator()<T>(device); });
  });
}

// Launches `problem.solve<T>(device)` in the same way.
template <typename Problem>
void launch_problem(CUstream stream, cudaDataType type, const Problem& problem) {
  launch_as(stream, type, [problem]<typename T>(const Device& device) { problem.template solve<T>(device); });
}

// Refuses if the work has faulted, or is being captured.
inline void wait_for(CUstream stream) { check(cuStreamSynchronize(stream)); }

}  // namespace opencudart::libraries
