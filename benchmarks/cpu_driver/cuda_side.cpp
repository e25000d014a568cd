// Runs the CUDA kernels on the CPU driver, through the runtime.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

#include "benchmarks/cpu_driver/kernels.hpp"
#include "benchmarks/cpu_driver/side.hpp"

namespace bench {
namespace {

void check(cudaError_t error, std::string_view call) {
  if (error != cudaSuccess)
    throw std::runtime_error{fmt::format("{} gave {}", call, cudaGetErrorName(error))};
}

struct FreeOnDevice {
  void operator()(void* array) const { cudaFree(array); }
};

class BoundCudaKernel : public BoundKernel {
 public:
  BoundCudaKernel(const void* kernel, const Workload& workload)
      : kernel_(kernel),
        grid_(workload.grid[0], workload.grid[1]),
        block_(workload.block[0], workload.block[1]),
        values_(workload.arguments.size()) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const Argument& argument = workload.arguments[i];
      Value& value = values_[i];
      if (argument.kind == Argument::Kind::scalar) {
        value.scalar = argument.words.front();
        addresses_.push_back(&value.scalar);
      } else {
        check(cudaMalloc(&value.array, argument.bytes()), "cudaMalloc");
        allocations_.emplace_back(value.array);
        addresses_.push_back(&value.array);
      }
    }
  }

  void write(std::size_t argument, const Words& words) override {
    check(cudaMemcpy(values_[argument].array, words.data(), std::span{words}.size_bytes(),
                     cudaMemcpyHostToDevice),
          "cudaMemcpy");
    wait();  // A copy from pageable memory may return early, and its rest would count as the kernel's time.
  }

  void read(std::size_t argument, Words& words) override {
    check(cudaMemcpy(words.data(), values_[argument].array, std::span{words}.size_bytes(),
                     cudaMemcpyDeviceToHost),
          "cudaMemcpy");
  }

  void launch_and_wait() override {
    check(cudaLaunchKernel(kernel_, grid_, block_, addresses_.data(), 0, nullptr), "cudaLaunchKernel");
    wait();
  }

 protected:
  struct Value {
    std::uint32_t scalar = 0;
    void* array = nullptr;
  };

  static void wait() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }
  [[nodiscard]] const Value& value_of(std::size_t argument) const { return values_[argument]; }

 private:
  const void* kernel_;
  dim3 grid_;
  dim3 block_;
  std::vector<Value> values_;
  std::vector<void*> addresses_;
  std::vector<std::unique_ptr<void, FreeOnDevice>> allocations_;
};

// Thrust launches its own kernels.
class BoundThrustSort final : public BoundCudaKernel {
 public:
  explicit BoundThrustSort(const Workload& workload) : BoundCudaKernel(nullptr, workload) {}

  void launch_and_wait() override {
    thrust_sort(static_cast<int>(value_of(0).scalar), static_cast<unsigned*>(value_of(1).array));
    wait();
  }
};

std::unique_ptr<BoundKernel> bind_kernel(std::string_view name, const Workload& workload) {
  if (name == sort_workload.name) return std::make_unique<BoundThrustSort>(workload);
  return std::make_unique<BoundCudaKernel>(cuda_kernel(name), workload);
}

}  // namespace

Side cuda_side(Workers workers) {
  setenv("OPENCUDART_DRIVER", "cpu", 1);
  if (workers == Workers::one) setenv("OPENCUDART_CPU_THREADS", "1", 1);
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "cudaGetDeviceProperties");
  return {"ours", properties.name, bind_kernel};
}

}  // namespace bench
