#include "driver_layer/cpp/modules/jit.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "base/binaries/image_size.hpp"
#include "driver_layer/cpp/modules/compiler_log.hpp"

namespace opencudart::driver::detail {

std::string loadable(Image image) {
  if (image.bytes().empty()) refuse(CUDA_ERROR_INVALID_IMAGE, {"the image is empty"});
  std::string copy{reinterpret_cast<const char*>(image.bytes().data()), image.bytes().size()};
  if (const std::size_t declared = declared_size(copy); declared > copy.size()) {
    refuse(CUDA_ERROR_INVALID_IMAGE,
           {"the image has ", copy.size(), " bytes of the ", declared, " that it declares"});
  }
  return copy;
}

std::string read_image(const std::string& path) {
  std::error_code problem;
  const std::size_t size = std::filesystem::file_size(path, problem);
  if (problem) refuse(CUDA_ERROR_FILE_NOT_FOUND, {"cannot read ", path, ": ", problem.message()});
  std::string contents(size, '\0');
  if (!std::ifstream{path, std::ios::binary}.read(contents.data(), static_cast<std::streamsize>(size))) {
    refuse(CUDA_ERROR_FILE_NOT_FOUND, {"cannot read ", path});
  }
  return contents;
}

Jit::Jit(const JitOptions& options) {
  add(CU_JIT_INFO_LOG_BUFFER, reinterpret_cast<std::uintptr_t>(information_.data()));
  add(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, information_.size() - 1);
  add(CU_JIT_ERROR_LOG_BUFFER, reinterpret_cast<std::uintptr_t>(errors_.data()));
  add(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors_.size() - 1);
  if (options.optimization) {
    require(*options.optimization <= 4, "the optimization level is 0 to 4, not ", *options.optimization);
    add(CU_JIT_OPTIMIZATION_LEVEL, *options.optimization);
  }
  if (options.max_registers) add(CU_JIT_MAX_REGISTERS, *options.max_registers);
  if (options.debug_info) add(CU_JIT_GENERATE_DEBUG_INFO, 1);
  if (options.line_info) add(CU_JIT_GENERATE_LINE_INFO, 1);
  if (options.verbose) add(CU_JIT_LOG_VERBOSE, 1);
  for (const auto& [key, value] : options.others) add(key, value);
}

void Jit::add(CUjit_option key, std::uintptr_t value) {
  require(std::ranges::count(keys_, key) == 0, "JIT option ", static_cast<int>(key), " is set already");
  keys_.push_back(key);
  values_.push_back(reinterpret_cast<void*>(value));
}

std::vector<Diagnostic> Jit::diagnostics() const {
  return parse_log(sentence({errors_.data(), "\n", information_.data()}), Diagnostic::Severity::info);
}

}  // namespace opencudart::driver::detail
