// Loads and launches the kernels of a case.
#include "compat_tests/cases/kernel/support/device_program.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace corpus {
namespace {

std::string_view bytes_of(const unsigned char* fat_binary) {
  std::array<std::uint64_t, 2> header{};  // Its second half is the size of what follows.
  std::memcpy(header.data(), fat_binary, sizeof header);
  return {reinterpret_cast<const char*>(fat_binary), sizeof header + header[1]};
}

// To COMPAT_IMAGE_FILE, which ends the process.
std::string_view offered(std::string_view image) {
  if (const char* path = std::getenv("COMPAT_IMAGE_FILE"))
    std::_Exit((std::ofstream{path, std::ios::binary} << image).flush().good() ? 0 : 1);
  return image;
}

}  // namespace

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

std::string ptx_module(const std::string& body, const Target& target) {
  return fmt::format(".version {}\n.target {}\n.address_size 64\n{}", target.version, target.name, body);
}

std::string poll(std::string_view test) {
  return fmt::format(
      "{{ .reg .u32 tries; mov.u32 tries, 0; again: {} add.u32 tries, tries, 1; "
      "setp.lt.and.u32 q, tries, 1000000, !p; @q bra again; }} ",
      test);
}

Module::Module(const std::string& ptx, JitOption option) { load(offered(ptx).data(), option); }

Module::Module(const unsigned char* fat_binary) { load(offered(bytes_of(fat_binary)).data()); }

Module::Module(Relocatable code) {
  std::string image{offered(bytes_of(code.fat_binary))};
  const auto archive = std::filesystem::canonical("/proc/self/exe").parent_path() / "nvidia/libcudadevrt.a";
  CUlinkState link = nullptr;
  void* linked = nullptr;
  std::size_t size = 0;
  use_device();
  PREPARE(cuLinkCreate(0, nullptr, nullptr, &link));
  PREPARE(
      cuLinkAddData(link, CU_JIT_INPUT_FATBINARY, image.data(), image.size(), "code", 0, nullptr, nullptr));
  PREPARE(cuLinkAddFile(link, CU_JIT_INPUT_LIBRARY, archive.c_str(), 0, nullptr, nullptr));
  PREPARE(cuLinkComplete(link, &linked, &size));
  load(linked);
}

void Module::load(const void* image, JitOption option) {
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
