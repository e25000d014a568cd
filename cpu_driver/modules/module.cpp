// Loading and unloading modules and libraries, and the attributes of their kernels.
#include "cpu_driver/modules/module.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <set>
#include <utility>

#include "base/findings/finding.hpp"
#include "base/interfaces/cpu_device.hpp"
#include "base/text/printable.hpp"
#include "cpu_driver/interpreter/report.hpp"
#include "cpu_driver/memory/memory.hpp"
#include "cpu_driver/modules/occupancy.hpp"

namespace opencudart::cpu {
namespace {

AllocateVariable variables_on(CUdevice device, std::uint64_t context) {
  return [=](const Variable& variable) {
    const bool managed = variable.kind == Variable::Kind::managed;
    return allocate_storage(device, managed ? 0 : context, variable.size, variable.alignment, managed,
                            variable.name);
  };
}

std::size_t index_or_refuse(std::optional<std::size_t> index, const char* what, const char* name) {
  if (!index) refuse(CUDA_ERROR_NOT_FOUND, "there is no {} named {}", what, printable(name));
  return *index;
}

[[noreturn]] void refuse_aloud(CUresult status, const std::string& message) {
  struct ReportedMessages : std::set<std::string> {};  // A failing launch may sit in a loop.
  if (immortal<ReportedMessages>().insert(message).second) report_unrunnable(message);
  refuse(status, "{}", message);
}

}  // namespace

const KernelResources& KernelCode::resources() const {
  try {
    return program->prepare(index);
  } catch (const LoadError& error) {
    refuse_aloud(error.code(), error.what());
  }
}

void KernelCode::require_runnable(Context& context) const {
  const KernelResources& needs = resources();
  if (!needs.refusal.empty()) {
    record_fault(context, CUDA_ERROR_NOT_SUPPORTED);
    refuse_aloud(CUDA_ERROR_NOT_SUPPORTED, needs.refusal);
  }
  const int target = signature().ptx_target;
  const int capability = architecture().capability;
  const auto refuse_ptx = [&](std::string_view reason) {
    record_fault(context, CUDA_ERROR_LAUNCH_FAILED);
    refuse_aloud(CUDA_ERROR_NO_BINARY_FOR_GPU,
                 fmt::format("kernel {} {}. Use --cpu-capability {}.{}", readable_name(signature().name),
                             reason, target / 10, target % 10));
  };
  if (needs.is_empty && !signature().parameters.empty() && target > capability)
    refuse_ptx("does nothing in the only PTX that it has, which is for a newer device");
  if (needs.replaces_machine_code && cpu_device::would_have_chosen_newer(capability, target))
    refuse_ptx("has PTX only for a newer device than was chosen when CUDA started");
}

int KernelCode::most_threads() const {
  return std::min(declared_threads(), threads_with_registers(resources().registers));
}

int KernelCode::declared_threads() const {
  const auto& bound = signature().max_block;
  if (!bound) return most_block_threads;
  return static_cast<int>(std::min<double>(volume(*bound), most_block_threads));
}

void KernelCode::describe_parameter(std::size_t parameter, std::size_t& offset, std::size_t* size) const {
  const auto& parameters = signature().parameters;
  require(parameter < parameters.size(), "the kernel has {} parameters", parameters.size());
  offset = parameters[parameter].offset;
  store_if_wanted(size, parameters[parameter].size);
}

int KernelCode::attribute(CUfunction_attribute which, const AttributeValues& values) const {
  if (const auto set = values.find(which); set != values.end()) return set->second;
  const KernelResources& needs = resources();
  const auto static_shared = static_cast<int>(needs.static_shared_bytes);
  switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return most_threads();
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return static_shared;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return static_cast<int>(needs.constant_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return static_cast<int>(needs.local_bytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return needs.registers;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return signature().ptx_target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return std::max(architecture().capability, signature().ptx_target);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return std::max(default_shared_bytes - static_shared, 0);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return CU_SHAREDMEM_CARVEOUT_DEFAULT;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return signature().needs_cluster ? 1 : 0;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      return static_cast<int>(
          signature().required_cluster.value_or(Extent{})[which - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH]);
    default:
      require(static_cast<unsigned>(which) < CU_FUNC_ATTRIBUTE_MAX, "no such function attribute");
      return 0;
  }
}

void KernelCode::set_attribute(CUfunction_attribute which, int value, AttributeValues& values) const {
  const auto require_between = [value](int least, int most) {
    require(value >= least && value <= most, "{} is not between {} and {}", value, least, most);
  };
  switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      require_between(0,
                      architecture().most_shared_bytes() - static_cast<int>(resources().static_shared_bytes));
      break;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      require_between(CU_SHAREDMEM_CARVEOUT_DEFAULT, 100);
      break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      require(!signature().required_cluster || value == attribute(which, {}),
              "the kernel was compiled with another size of cluster");
      require_between(0, INT_MAX);
      break;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: value = value != 0 ? 1 : 0; break;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      require_between(0, CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING);
      break;
    default: refuse(CUDA_ERROR_INVALID_VALUE, "function attribute {} cannot be set", static_cast<int>(which));
  }
  values[which] = value;
}

int Function::attribute(CUfunction_attribute which) const {
  const bool inherits = kernel && !attributes.contains(which);
  return code.attribute(which, inherits ? kernel->attributes[context->device] : attributes);
}

bool loads_eagerly() {
  static const bool eager = [] {
    const char* mode = std::getenv("CUDA_MODULE_LOADING");
    return mode != nullptr && mode == std::string_view{"EAGER"};
  }();
  return eager;
}

std::shared_ptr<Module> load_module(const ContextPtr& context, const ProgramPtr& program) {
  auto module = std::make_shared<Module>();
  module->context = context;
  module->instance = std::make_shared<Instance>(program, variables_on(context->device, context->id));
  for (std::size_t index = 0; index < program->kernels().size(); ++index) {
    auto function = std::make_shared<Function>();
    function->module = module->handle;
    function->context = context;
    function->instance = module->instance;
    function->code = {program, index};
    function->loaded = loads_eagerly();
    publish(function);
    module->functions.push_back(std::move(function));
  }
  publish(module);
  return module;
}

void unload_module(Module& module) {
  for (const FunctionPtr& function : module.functions) withdraw(*function);
  if (const auto library = try_lookup<Library>(module.library)) library->modules.erase(module.context->id);
  withdraw(module);
}

CUlibrary load_library(const ProgramPtr& program) {
  auto library = std::make_shared<Library>();
  library->program = program;
  for (std::size_t index = 0; index < program->kernels().size(); ++index) {
    auto kernel = std::make_shared<Kernel>();
    kernel->library = library->handle;
    kernel->code = {program, index};
    publish(kernel);
    library->kernels.push_back(std::move(kernel));
  }
  return publish(library);
}

void unload_library(Library& library) {
  for (const auto& [context, module] : std::exchange(library.modules, {})) unload_module(*module);
  for (const auto& kernel : library.kernels) withdraw(*kernel);
  withdraw(library);
}

std::shared_ptr<Module> module_in(Library& library, const ContextPtr& context) {
  if (const auto loaded = library.modules.find(context->id); loaded != library.modules.end())
    return loaded->second;
  auto module = load_module(context, library.program);
  module->library = library.handle;
  for (const FunctionPtr& function : module->functions)
    function->kernel = library.kernels[function->code.index];
  return library.modules[context->id] = module;
}

FunctionPtr function_in(const Kernel& kernel, const ContextPtr& context) {
  FunctionPtr function = module_in(*lookup<Library>(kernel.library), context)->functions[kernel.code.index];
  function->loaded = true;
  return function;
}

FunctionPtr function_or_kernel(CUfunction handle, const ContextPtr& context) {
  const auto kernel = try_lookup<Kernel>(reinterpret_cast<CUkernel>(handle));
  return kernel ? function_in(*kernel, context ? context : current_context()) : lookup<Function>(handle);
}

std::size_t kernel_named(const Program& program, const char* name) {
  require(name != nullptr && *name != '\0', "the name is null or empty");
  return index_or_refuse(program.find_kernel(name), "kernel", name);
}

std::size_t variable_named(const Program& program, const char* name) {
  require(name != nullptr && *name != '\0', "the name is null or empty");
  require(!program.find_kernel(name), "the name is a kernel's");
  return index_or_refuse(program.find_variable(name), "variable", name);
}

CUdeviceptr managed_variable_address(const Program& program, std::size_t variable) {
  return managed_address(program, variable, variables_on(0, 0));
}

Storage allocate_storage(CUdevice device, std::uint64_t context, std::size_t size, std::size_t alignment,
                         bool managed, const std::string& name) {
  struct VariableNames : std::set<std::string> {};
  const std::string_view kept = findings::is_checking()
                                    ? std::string_view{*immortal<VariableNames>().insert(name).first}
                                    : std::string_view{};
  const Allocation allocation = allocate_memory({.kind = managed ? MemoryKind::managed : MemoryKind::variable,
                                                 .device = device,
                                                 .size = std::max<std::size_t>(size, 1),
                                                 .alignment = alignment,
                                                 .owner = context,
                                                 .name = kept});
  const auto release = [address = allocation.address](void*) { allocations().free(address); };
  return {allocation.address, allocation.bytes, std::shared_ptr<void>{allocation.bytes, release}};
}

}  // namespace opencudart::cpu
