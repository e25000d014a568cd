// A side of the comparison: our driver, plain C++ or an OpenCL platform. A call that fails throws.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/cpu_driver/workloads.hpp"

namespace bench {

// A kernel with one side's own copy of its arguments, which are named by their positions.
class BoundKernel {
 public:
  virtual ~BoundKernel() = default;

  virtual void write(std::size_t argument, const Words& words) = 0;
  virtual void read(std::size_t argument, Words& words) = 0;
  virtual void launch_and_wait() = 0;
};

struct Side {
  std::string name;
  std::string description;
  // Sets the scalars and allocates the arrays, which the caller fills.
  std::function<std::unique_ptr<BoundKernel>(std::string_view kernel, const Workload&)> bind;
};

enum class Workers { one, all };

Side cuda_side(Workers workers);
Side native_side();
std::vector<Side> opencl_sides(Workers workers);  // One for each platform that has a CPU device.

}  // namespace bench
