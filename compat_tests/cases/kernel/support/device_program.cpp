// Loads and launches the kernels of a case.
#include "compat_tests/cases/kernel/support/device_program.hpp"

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>

namespace corpus {

void use_device() {
  static CUcontext context = nullptr;
  if (context != nullptr) return;
  CUdevice device = 0;
  PREPARE(cuInit(0));
  PREPARE(cuDeviceGet(&device, 0));
  PREPARE(cuDevicePrimaryCtxRetain(&context, device));
  PREPARE(cuCtxSetCurrent(context));
}

bool details_wanted() {
  const char* setting = std::getenv("COMPAT_DETAILS");
  return setting != nullptr && std::string_view{setting} == "1";
}

std::string ptx_module(const std::string& body) {
  return ".version 9.0\n.target sm_90\n.address_size 64\n" + body;
}

Module::Module(const std::string& ptx, JitOption option) { load(ptx.c_str(), ptx.size(), option); }

Module::Module(const unsigned char* fat_binary) {
  std::array<std::uint64_t, 2> header{};  // Its second half is the size of what follows.
  std::memcpy(header.data(), fat_binary, sizeof header);
  load(reinterpret_cast<const char*>(fat_binary), sizeof header + header[1]);
}

void Module::load(const char* image, std::size_t size, JitOption option) {
  if (const char* path = std::getenv("COMPAT_IMAGE_FILE")) {
    const bool written =
        std::ofstream{path, std::ios::binary}.write(image, static_cast<std::streamsize>(size)).flush().good();
    std::_Exit(written ? 0 : 1);
  }
  use_device();
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, option.name};
  std::array<void*, 3> values{log.data(), reinterpret_cast<void*>(log.size()),
                              reinterpret_cast<void*>(option.value)};
  const CUresult loaded = cuModuleLoadDataEx(&module_, image, options.size(), options.data(), values.data());
  if (loaded != CUDA_SUCCESS) std::fprintf(stderr, "%s\n", log.data());
  PREPARE(loaded);
}

int Module::attribute(const std::string& kernel, CUfunction_attribute which) const {
  CUfunction function = nullptr;
  int value = 0;
  PREPARE(cuModuleGetFunction(&function, module_, kernel.c_str()));
  PREPARE(cuFuncGetAttribute(&value, which, function));
  return value;
}

CUresult Module::run_with(const std::string& kernel, const Launch& launch,
                          std::vector<void*> arguments) const {
  CUfunction function = nullptr;
  CUresult result = cuModuleGetFunction(&function, module_, kernel.c_str());
  if (result != CUDA_SUCCESS) return result;
  const auto& [grid, block, shared_bytes, cooperative] = launch;
  result = cooperative ? cuLaunchCooperativeKernel(function, grid.x, grid.y, grid.z, block.x, block.y,
                                                   block.z, shared_bytes, nullptr, arguments.data())
                       : cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                        shared_bytes, nullptr, arguments.data(), nullptr);
  return result == CUDA_SUCCESS ? cuStreamSynchronize(nullptr) : result;
}

}  // namespace corpus
