// Runs the OpenCL kernels on each CPU platform that the ICD loader finds.
#include "benchmarks/cpu_driver/side.hpp"

#ifdef BENCH_HAS_OPENCL

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>
#include <type_traits>

#include "benchmarks/cpu_driver/kernels.hpp"

namespace bench {
namespace {

void check(cl_int error, std::string_view call) {
  if (error != CL_SUCCESS) throw std::runtime_error{fmt::format("{} gave error {}", call, error)};
}

template <typename Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Calls a clCreate function, whose last parameter receives the error.
template <typename Handle, typename... Parameters, typename... Arguments>
Owned<Handle> create(std::string_view call, Handle (*make)(Parameters...), cl_int (*release)(Handle),
                     Arguments... arguments) {
  cl_int error = CL_SUCCESS;
  Handle handle = make(arguments..., &error);
  check(error, call);
  return {handle, release};
}

// Calls a clGet...Info function for a string.
template <typename Query, typename... Arguments>
std::string text_of(Query query, Arguments... arguments) {
  std::size_t size = 0;
  check(query(arguments..., 0, nullptr, &size), "A query of OpenCL");
  std::vector<char> text(size + 1);
  check(query(arguments..., size, text.data(), nullptr), "A query of OpenCL");
  return text.data();
}

struct Program {
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;
  Owned<cl_program> program;
};

Program build_for(cl_device_id device) {
  const auto context =
      create("clCreateContext", clCreateContext, clReleaseContext, nullptr, 1, &device, nullptr, nullptr);
  const auto queue =
      create("clCreateCommandQueue", clCreateCommandQueue, clReleaseCommandQueue, context.get(), device, 0);
  const std::string source{opencl_source()};
  const char* text = source.c_str();
  const auto program = create("clCreateProgramWithSource", clCreateProgramWithSource, clReleaseProgram,
                              context.get(), 1, &text, nullptr);
  const std::string options = fmt::format("-DBLOCK_SIZE={} -DTILE_SIZE={} -DWARP_SIZE={} -DBIN_COUNT={}",
                                          block_size, tile_size, warp_size, bin_count);
  if (clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error{"clBuildProgram failed:\n" +
                             text_of(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG)};
  }
  return {context, queue, program};
}

class BoundOpenclKernel final : public BoundKernel {
 public:
  BoundOpenclKernel(const Program& program, const std::string& name, const Workload& workload)
      : queue_(program.queue),
        kernel_(
            create("clCreateKernel", clCreateKernel, clReleaseKernel, program.program.get(), name.c_str())),
        local_size_{workload.block[0], workload.block[1]},
        global_size_{workload.grid[0] * local_size_[0], workload.grid[1] * local_size_[1]},
        buffers_(workload.arguments.size()) {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const Argument& argument = workload.arguments[i];
      if (argument.kind == Argument::Kind::scalar) {
        check(clSetKernelArg(kernel_.get(), i, argument.bytes(), argument.words.data()), "clSetKernelArg");
      } else {
        buffers_[i] = create("clCreateBuffer", clCreateBuffer, clReleaseMemObject, program.context.get(),
                             CL_MEM_READ_WRITE, argument.bytes(), nullptr);
        cl_mem buffer = buffers_[i].get();
        check(clSetKernelArg(kernel_.get(), i, sizeof(cl_mem), &buffer), "clSetKernelArg");
      }
    }
  }

  void write(std::size_t argument, const Words& words) override {
    check(clEnqueueWriteBuffer(queue_.get(), buffers_[argument].get(), CL_TRUE, 0,
                               std::span{words}.size_bytes(), words.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
    check(clFinish(queue_.get()), "clFinish");
  }

  void read(std::size_t argument, Words& words) override {
    check(clEnqueueReadBuffer(queue_.get(), buffers_[argument].get(), CL_TRUE, 0,
                              std::span{words}.size_bytes(), words.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }

  void launch_and_wait() override {
    const cl_uint dimensions = global_size_[1] == 1 ? 1 : 2;
    check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), dimensions, nullptr, global_size_.data(),
                                 local_size_.data(), 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    check(clFinish(queue_.get()), "clFinish");
  }

 private:
  Owned<cl_command_queue> queue_;
  Owned<cl_kernel> kernel_;
  std::array<std::size_t, 2> local_size_;
  std::array<std::size_t, 2> global_size_;
  std::vector<Owned<cl_mem>> buffers_;
};

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  const cl_int error = clGetPlatformIDs(0, nullptr, &count);
  if (error == CL_PLATFORM_NOT_FOUND_KHR) return {};
  check(error, "clGetPlatformIDs");
  std::vector<cl_platform_id> found(count);
  check(clGetPlatformIDs(count, found.data(), nullptr), "clGetPlatformIDs");
  return found;
}

cl_uint compute_units(cl_device_id device) {
  cl_uint units = 0;
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr),
        "clGetDeviceInfo");
  return units;
}

// The sub-device lasts as long as the process.
cl_device_id one_unit_of(cl_device_id device) {
  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                              CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  cl_device_id part = nullptr;
  check(clCreateSubDevices(device, one, 1, &part, nullptr), "clCreateSubDevices");
  return part;
}

std::string short_name(cl_platform_id platform) {
  const std::string name = text_of(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  return name == "Portable Computing Language" ? "PoCL" : name.substr(0, name.find_first_of(" ("));
}

}  // namespace

std::vector<Side> opencl_sides(Workers workers) {
  if (workers == Workers::one) {
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    // A sub-device alone does not hold Intel's runtime to one core.
    setenv("CL_CONFIG_CPU_TBB_NUM_WORKERS", "1", 1);
  }
  std::vector<Side> sides;
  for (cl_platform_id platform : platforms()) {
    cl_device_id device = nullptr;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) != CL_SUCCESS) continue;
    if (workers == Workers::one && compute_units(device) > 1) device = one_unit_of(device);
    sides.push_back({short_name(platform),
                     fmt::format("version {}, compute units: {}",
                                 text_of(clGetDeviceInfo, device, CL_DRIVER_VERSION), compute_units(device)),
                     [program = build_for(device)](std::string_view name, const Workload& workload) {
                       return std::make_unique<BoundOpenclKernel>(program, std::string{name}, workload);
                     }});
  }
  return sides;
}

}  // namespace bench

#else

std::vector<bench::Side> bench::opencl_sides(Workers /*workers*/) { return {}; }

#endif
