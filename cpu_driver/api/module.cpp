// The manual's Module Management and Library Management.
#include "cpu_driver/modules/module.hpp"

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/core/files.hpp"
#include "cpu_driver/ptx/images/container.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

template <typename Load>
void load_into_current_context(CUmodule* module, Load load) {
  const ContextPtr context = current_context();
  CUmodule& result = required(module);
  const ProgramPtr program = load();
  require_usable(*context);  // The lock was given up meanwhile.
  result = load_module(context, program)->handle;
}

void check_library_options(const CUlibraryOption* options, void** values, unsigned count) {
  required(values, count);
  for (const CUlibraryOption option : required(options, count)) {
    require(static_cast<unsigned>(option) < CU_LIBRARY_NUM_OPTIONS, "no such library option");
  }
}

std::shared_ptr<Module> usable_module(CUmodule handle) {
  auto module = lookup<Module>(handle);
  require_usable(*module->context);
  return module;
}

void report_variable(CUdeviceptr* address, size_t* size, CUdeviceptr found, const Variable& variable) {
  require(address != nullptr || size != nullptr, "neither the address nor the size was asked for");
  store_if_wanted(address, found);
  store_if_wanted(size, variable.size);
}

void report_variable(CUdeviceptr* address, size_t* size, const Module& module, const char* name) {
  const Program& program = module.instance->program();
  const size_t index = variable_named(program, name);
  report_variable(address, size, module.instance->address_of(index), program.variables()[index]);
}

template <typename Handle, typename Object>
void list_handles(Handle* handles, unsigned capacity, const std::vector<std::shared_ptr<Object>>& objects) {
  const auto slots = required(handles, capacity);
  for (size_t i = 0; i < slots.size() && i < objects.size(); ++i) slots[i] = objects[i]->handle;
}

void check_link_input(CUjitInputType type) {
  require(static_cast<unsigned>(type) < CU_JIT_NUM_INPUT_TYPES, "no such input type");
  require(type != CU_JIT_INPUT_NVVM, CUDA_ERROR_NOT_SUPPORTED, "the CPU driver cannot link LTO IR");
}

}  // namespace

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return enter([&] { load_into_current_context(module, [&] { return load_program_file(path, {}); }); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options,
                            void** values) {
  return enter([&] {
    load_into_current_context(module, [&] { return load_program({image}, {count, options, values}); });
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return enter([&] {
    const auto module = usable_module(handle);
    require(module->library == nullptr, CUDA_ERROR_NOT_PERMITTED, "the module belongs to a library");
    require_unsafe_call_allowed();
    unload_module(*module);
    wait(submit(pending_work(*module->context)));
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return enter([&] { required(mode) = loads_eagerly() ? CU_MODULE_EAGER_LOADING : CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return enter([&] {
    const auto module = usable_module(handle);
    Function& found = *module->functions[kernel_named(module->instance->program(), name)];
    required(function) = found.handle;
    found.loaded = true;
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return enter([&] { required(count) = usable_module(module)->functions.size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned capacity, CUmodule module) {
  return enter([&] { list_handles(functions, capacity, usable_module(module)->functions); });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule module, const char* name) {
  return enter([&] { report_variable(address, size, *usable_module(module), name); });
}

CUresult cuLinkCreate(unsigned count, CUjit_option* options, void** values, CUlinkState* state) {
  return enter([&] {
    current_context();
    CUlinkState& result = required(state);
    const auto linker = std::make_shared<Linker>();
    linker->options = {count, options, values};
    result = publish(linker);
  });
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, size_t size, const char* /*name*/,
                       unsigned count, CUjit_option* options, void** values) {
  return enter([&] {
    const auto linker = lookup<Linker>(state);
    [[maybe_unused]] const JitOptions checked{count, options, values};
    check_link_input(type);
    require(data != nullptr && size != 0, "the input is empty");
    if (type >= CU_JIT_INPUT_OBJECT) return linker->add_objects({static_cast<const char*>(data), size});
    const bool is_wrapper = ptx::is_wrapper({static_cast<const char*>(data), size});
    linker->add({data, is_wrapper ? std::nullopt : std::optional{size}});
  });
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char* path, unsigned count,
                       CUjit_option* options, void** values) {
  return enter([&] {
    const auto linker = lookup<Linker>(state);
    [[maybe_unused]] const JitOptions checked{count, options, values};
    check_link_input(type);
    const std::string contents = read_file(path);
    type >= CU_JIT_INPUT_OBJECT ? linker->add_objects(contents)
                                : linker->add({contents.data(), contents.size()});
  });
}

CUresult cuLinkComplete(CUlinkState state, void** image, size_t* size) {
  return enter([&] {
    const auto linker = lookup<Linker>(state);
    void*& result = required(image);
    linker->complete();
    result = linker->product.data();
    store_if_wanted(size, linker->product.size());
  });
}

CUresult cuLinkDestroy(CUlinkState state) {
  return enter([&] { withdraw(*lookup<Linker>(state)); });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* jit_options,
                           void** jit_values, unsigned jit_count, CUlibraryOption* options, void** values,
                           unsigned count) {
  return enter([&] {
    CUlibrary& result = required(library);
    check_library_options(options, values, count);
    result = load_library(load_program({image}, {jit_count, jit_options, jit_values}));
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* jit_options,
                               void** jit_values, unsigned jit_count, CUlibraryOption* options, void** values,
                               unsigned count) {
  return enter([&] {
    CUlibrary& result = required(library);
    check_library_options(options, values, count);
    result = load_library(load_program_file(path, {jit_count, jit_options, jit_values}));
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return enter([&] {
    const auto unloading = lookup<Library>(library);
    require_unsafe_call_allowed();
    Tasks users;
    for (const auto& [id, module] : unloading->modules)
      users.push_back(submit(pending_work(*module->context)));
    unload_library(*unloading);
    wait(submit(users));
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary handle, const char* name) {
  return enter([&] {
    const auto library = lookup<Library>(handle);
    required(kernel) = library->kernels[kernel_named(*library->program, name)]->handle;
  });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return enter([&] { required(count) = lookup<Library>(library)->kernels.size(); });
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned capacity, CUlibrary library) {
  return enter([&] { list_handles(kernels, capacity, lookup<Library>(library)->kernels); });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return enter([&] { required(module) = module_in(*lookup<Library>(library), current_context())->handle; });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* size, CUlibrary library, const char* name) {
  return enter([&] {
    report_variable(address, size, *module_in(*lookup<Library>(library), current_context()), name);
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* size, CUlibrary library, const char* name) {
  return enter([&] {
    const Program& program = *lookup<Library>(library)->program;
    const size_t index = variable_named(program, name);
    const Variable& variable = program.variables()[index];
    require(variable.kind == Variable::Kind::managed, CUDA_ERROR_NOT_FOUND, "the variable is not managed");
    report_variable(address, size, managed_variable_address(program, index), variable);
  });
}

// The device reports no unified function pointers, so no library has such a function.
CUresult cuLibraryGetUnifiedFunction(void** /*function*/, CUlibrary library, const char* /*name*/) {
  return enter([&] {
    lookup<Library>(library);
    refuse(CUDA_ERROR_INVALID_VALUE, "the library has no unified functions");
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel handle) {
  return enter([&] {
    const auto kernel = lookup<Kernel>(handle);
    required(function) = function_in(*kernel, current_context())->handle;
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return enter([&] { required(library) = lookup<Kernel>(kernel)->library; });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel handle, CUdevice device) {
  return enter([&] {
    const auto kernel = lookup<Kernel>(handle);
    required(value) = kernel->code.attribute(attribute, kernel->attributes[device_at(device).ordinal]);
  });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel handle, CUdevice device) {
  return enter([&] {
    const auto kernel = lookup<Kernel>(handle);
    kernel->code.set_attribute(attribute, value, kernel->attributes[device_at(device).ordinal]);
  });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return enter([&] {
    lookup<Kernel>(kernel);
    device_at(device);
    check_cache_config(config);
  });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return enter([&] { required(name) = lookup_given<Kernel>(kernel)->code.signature().name.c_str(); });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* size) {
  return enter([&] {
    current_context();
    lookup_given<Kernel>(kernel)->code.describe_parameter(index, required(offset), size);
  });
}
