// Loaded code. A library and its kernels belong to no context; a module and its functions are code in one.
#pragma once

#include "cpu_driver/context/context.hpp"
#include "cpu_driver/interpreter/program/instance.hpp"
#include "cpu_driver/modules/image.hpp"

namespace opencudart::cpu {

// The function attributes that the program has set.
using AttributeValues = std::map<CUfunction_attribute, int>;

// One kernel of a program.
struct KernelCode {
  ProgramPtr program;
  std::size_t index = 0;

  [[nodiscard]] const KernelSignature& signature() const { return program->kernels()[index]; }
  // Decodes the kernel on first use. Refuses, and says why on stderr, if its PTX is invalid.
  [[nodiscard]] const KernelResources& resources() const;
  // Likewise refuses a kernel in which every thread would reach an instruction that we lack, and one that the
  // host has chosen for this device although `#if __CUDA_ARCH__` has emptied it in a newer device's PTX.
  // A GPU would have run these, so they also fault the context: many programs ignore a launch's status.
  void require_runnable(Context& context) const;
  // The most in a block: by the kernel's launch bounds alone, and by its registers too.
  [[nodiscard]] int declared_threads() const;
  [[nodiscard]] int most_threads() const;
  void describe_parameter(std::size_t parameter, std::size_t& offset, std::size_t* size) const;

  [[nodiscard]] int attribute(CUfunction_attribute which, const AttributeValues& values) const;
  void set_attribute(CUfunction_attribute which, int value, AttributeValues& values) const;
};

struct Kernel : HandleOwner<CUkernel> {
  static constexpr const char* noun = "kernel";

  CUlibrary library = nullptr;
  KernelCode code;
  std::map<CUdevice, AttributeValues> attributes;
};

// What the calls from before cuLaunchKernel keep between them.
struct StagedLaunch {
  Extent block{1, 1, 1};
  unsigned shared_bytes = 0;
  std::size_t parameter_bytes = 0;
  std::vector<std::byte> parameters;
};

struct Function : HandleOwner<CUfunction> {
  static constexpr const char* noun = "function";

  CUmodule module = nullptr;
  ContextPtr context;
  std::shared_ptr<const Instance> instance;
  KernelCode code;
  std::shared_ptr<Kernel> kernel;  // Null unless the module is a library's.
  AttributeValues attributes;      // They take precedence over the kernel's.

  StagedLaunch staged;
  bool loaded = false;  // What cuFuncIsLoaded says: it has been asked for by name, or loading is eager.

  [[nodiscard]] int attribute(CUfunction_attribute which) const;
};

using FunctionPtr = std::shared_ptr<Function>;

struct Module : HandleOwner<CUmodule> {
  static constexpr const char* noun = "module";

  ContextPtr context;
  std::shared_ptr<const Instance> instance;
  std::vector<FunctionPtr> functions;
  CUlibrary library = nullptr;
};

struct Library : HandleOwner<CUlibrary> {
  static constexpr const char* noun = "library";

  ProgramPtr program;
  std::vector<std::shared_ptr<Kernel>> kernels;
  std::map<std::uint64_t, std::shared_ptr<Module>> modules;  // By context id.
};

// What CUDA_MODULE_LOADING asks for. Either way, a kernel is decoded when it is first used.
bool loads_eagerly();

// Loading publishes every handle, and unloading withdraws them. Queued launches keep what they need.
std::shared_ptr<Module> load_module(const ContextPtr& context, const ProgramPtr& program);
void unload_module(Module& module);
CUlibrary load_library(const ProgramPtr& program);
void unload_library(Library& library);

// The library's module in a context, which is loaded on first use.
std::shared_ptr<Module> module_in(Library& library, const ContextPtr& context);
FunctionPtr function_in(const Kernel& kernel, const ContextPtr& context);
// For the calls that take a CUkernel in place of a CUfunction. `context` is null for the current one.
FunctionPtr function_or_kernel(CUfunction handle, const ContextPtr& context = nullptr);

// Both refuse an unknown name.
std::size_t kernel_named(const Program& program, const char* name);
std::size_t variable_named(const Program& program, const char* name);

CUdeviceptr managed_variable_address(const Program& program, std::size_t variable);

// Device memory that kernels use, for as long as its owner is held. Needs no lock.
Storage allocate_storage(CUdevice device, std::uint64_t context, std::size_t size, std::size_t alignment,
                         bool managed, const std::string& name = {});

}  // namespace opencudart::cpu
