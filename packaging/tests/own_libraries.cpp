// A program with its own spdlog, fmt, exceptions and C++ library, beside those inside the static runtime.
#include <cuda_runtime_api.h>
#include <spdlog/spdlog.h>

#include <stdexcept>

int main() {  // NOLINT(bugprone-exception-escape): one that escapes fails the test, as it should.
  spdlog::set_pattern("mine: %v");
  try {
    throw std::runtime_error(cudaGetErrorName(cudaSetDevice(99)));
  } catch (const std::exception& error) {
    spdlog::info("{}", error.what());
  }
  // Were the two copies one, this would silence the runtime's trace as well.
  spdlog::set_level(spdlog::level::off);
  spdlog::drop_all();
  return cudaDeviceSynchronize();
}
