// The manual's deprecated Execution Control, in which a function keeps its block's shape and its arguments.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include <algorithm>
#include <utility>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/modules/module.hpp"
#include "cpu_driver/ptx/limits.hpp"

using namespace opencudart::cpu;

namespace {

StagedLaunch& staged_in(CUfunction handle) {
  const FunctionPtr function = lookup<Function>(handle);
  require_usable(*function->context);
  return function->staged;
}

void check_end(std::size_t end) {
  require(end <= ptx::limits::parameter_bytes, "the arguments take more than {} bytes",
          ptx::limits::parameter_bytes);
}

void set_argument(CUfunction function, int offset, const void* value, std::size_t size) {
  std::vector<std::byte>& parameters = staged_in(function).parameters;
  require(offset >= 0 && value != nullptr, "the offset is negative, or the value is null");
  check_end(offset + size);
  parameters.resize(std::max(parameters.size(), offset + size));
  std::ranges::copy(required(static_cast<const std::byte*>(value), size), parameters.begin() + offset);
}

}  // namespace

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return enter([&] {
    const Extent block{static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
    StagedLaunch& staged = staged_in(function);
    require(volume(block) >= 1 && volume(block) <= most_block_threads, "a block has 1 to {} threads",
            most_block_threads);
    staged.block = block;
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return enter([&] {
    StagedLaunch& staged = staged_in(function);
    require(std::cmp_less_equal(bytes, architecture().most_shared_bytes()),
            "a block cannot have so much shared memory");
    staged.shared_bytes = bytes;
  });
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return enter([&] {
    check_end(bytes);
    staged_in(function).parameter_bytes = bytes;
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return enter([&] { set_argument(function, offset, &value, sizeof value); });
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return enter([&] { set_argument(function, offset, &value, sizeof value); });
}

CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned size) {
  return enter([&] { set_argument(function, offset, value, size); });
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  StagedLaunch staged;
  const CUresult result = enter([&] {
    staged = staged_in(function);
    staged.parameters.resize(staged.parameter_bytes);
  });
  if (result != CUDA_SUCCESS) return result;
  std::size_t size = staged.parameters.size();
  std::array extra{CU_LAUNCH_PARAM_BUFFER_POINTER, static_cast<void*>(staged.parameters.data()),
                   CU_LAUNCH_PARAM_BUFFER_SIZE, static_cast<void*>(&size), CU_LAUNCH_PARAM_END};
  const auto [x, y, z] = staged.block;
  return cuLaunchKernel(function, width, height, 1, x, y, z, staged.shared_bytes, stream, nullptr,
                        extra.data());
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }
