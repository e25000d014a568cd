// The few Driver API objects that a kernel case needs: a module, device arrays and a launch. A case is a
// process of its own, so nothing here is ever released.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compat_tests/harness/driver_case.hpp"

namespace corpus {

// Makes device 0's primary context current, once.
void use_device();

// Whether COMPAT_DETAILS=1 asks for the values behind each digest, on standard error.
bool details_wanted();

struct Target {
  std::string name = "sm_90";
  std::string version = "9.0";
};

inline const Target hopper{"sm_90a"};

// A module of PTX with these declarations and kernels.
std::string ptx_module(const std::string& body, const Target& target = {});

// Repeats a test that sets p until it holds, a million times at most. It uses q.
std::string poll(std::string_view test);

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : DeviceArray{std::vector<T>(count)} {}

  explicit DeviceArray(const std::vector<T>& values) : count_{values.size()} {
    use_device();
    PREPARE(cuMemAlloc(&address_, count_ * sizeof(T)));
    PREPARE(cuMemcpyHtoD(address_, values.data(), count_ * sizeof(T)));
  }

  [[nodiscard]] CUdeviceptr address() const { return address_; }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(count_);
    PREPARE(cuMemcpyDtoH(values.data(), address_, count_ * sizeof(T)));
    return values;
  }

 private:
  CUdeviceptr address_ = 0;
  std::size_t count_;
};

struct Extent {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

struct Launch {
  Extent grid;
  Extent block;
  unsigned shared_bytes = 0;
  bool cooperative = false;
};

struct JitOption {
  CUjit_option name = CU_JIT_LOG_VERBOSE;
  std::size_t value = 0;
};

// Relocatable code, to be linked with the toolkit's libcudadevrt.a.
struct Relocatable {
  const unsigned char* fat_binary;
};

class Module {
 public:
  // With COMPAT_IMAGE_FILE set, these write the image to that file and end the process, before any driver
  // call. A case has one module, so that gives all of its kernels.
  explicit Module(const std::string& ptx, JitOption option = {});
  explicit Module(const unsigned char* fat_binary);
  explicit Module(Relocatable code);

  // Launches a kernel and waits for it; gives the first error on the way.
  template <typename... Arguments>
  [[nodiscard]] CUresult run(const std::string& kernel, const Launch& launch, Arguments... arguments) const {
    return run_with(kernel, launch, {&arguments...});
  }

  [[nodiscard]] int attribute(const std::string& kernel, CUfunction_attribute which) const;

 private:
  void load(const void* image, JitOption option = {});
  [[nodiscard]] CUresult run_with(const std::string& kernel, const Launch& launch,
                                  std::vector<void*> arguments) const;

  CUmodule module_ = nullptr;
};

}  // namespace corpus
