// What is handed to the driver's compiler and linker: an image, options, and room for the logs.
#pragma once

#include <array>

#include "driver_layer/cpp/core/calls.hpp"
#include "opencudart/driver/module.hpp"

namespace opencudart::driver::detail {

// A copy that is aligned and ends in NUL. The driver is told no size, so one that is cut short is refused
// here.
std::string loadable(Image image);

std::string read_image(const std::string& path);

// The driver writes through these options, for a library even after it is loaded. So they stay where they
// are.
class Jit {
 public:
  explicit Jit(const JitOptions& options);
  Jit(const Jit&) = delete;
  Jit& operator=(const Jit&) = delete;

  [[nodiscard]] unsigned count() const { return keys_.size(); }
  CUjit_option* keys() { return keys_.data(); }
  void** values() { return values_.data(); }

  // Makes a call that may compile. Its error has the log.
  template <typename... Parameters>
  void run(const Call<Parameters...>& call, std::type_identity_t<Parameters>... parameters) const {
    const CUresult result = call.unchecked(parameters...);
    if (result != CUDA_SUCCESS) throw Error{result, "", call.name, errors_.data()};
  }

  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;

 private:
  using Log = std::array<char, std::size_t{64} << 10>;

  void add(CUjit_option key, std::uintptr_t value);

  std::vector<CUjit_option> keys_;
  std::vector<void*> values_;
  Log information_{};
  Log errors_{};
};

}  // namespace opencudart::driver::detail
