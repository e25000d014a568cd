// Modules, libraries, linking, function attributes, launches and occupancy.
#include <cstring>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

const std::string header = ".version 8.0\n.target sm_75\n.address_size 64\n";

CUlibrary load_library() {
  CUlibrary library = nullptr;
  PREPARE(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  return library;
}

int function_attribute(CUfunction kernel, CUfunction_attribute which) {
  int value = 0;
  PREPARE(cuFuncGetAttribute(&value, which, kernel));
  return value;
}

}  // namespace

COMPAT_CASE("module/a module holds functions and variables by name") {
  start();
  CUmodule module = load_module();
  CUmodule other = nullptr;
  CUfunction found = nullptr;
  CUfunction all[5] = {};
  CUdeviceptr variable = 0;
  size_t size = 0;
  size_t offset = 0;
  unsigned count = 0;
  const char* name = nullptr;
  OBSERVE(cuModuleGetFunction(&found, module, "add"));
  OBSERVE(found == function("add", module));
  OBSERVE(cuFuncGetName(&name, found));
  OBSERVE(name);
  OBSERVE(cuFuncGetModule(&other, found));
  OBSERVE(other == module);
  OBSERVE(cuFuncGetParamInfo(found, 1, &offset, &size));
  OBSERVE(compat::words(offset, size));
  OBSERVE(cuFuncGetParamInfo(found, 1, &offset, nullptr));
  OBSERVE(cuFuncGetParamInfo(found, 2, &offset, &size));
  OBSERVE(cuModuleGetFunctionCount(&count, module));
  OBSERVE(count);
  OBSERVE(cuModuleEnumerateFunctions(all, 5, module));
  OBSERVE(cuModuleEnumerateFunctions(all, 2, module));
  OBSERVE(cuModuleGetFunction(&found, module, "absent"));
  OBSERVE(cuModuleGetFunction(&found, module, ""));
  OBSERVE(cuModuleGetFunction(&found, module, nullptr));
  OBSERVE(cuModuleGetFunction(&found, nullptr, "add"));
  OBSERVE(cuModuleGetGlobal(&variable, &size, module, "table"));
  OBSERVE(hex_at(variable, size));
  OBSERVE(cuMemFree(variable));
  OBSERVE(cuModuleGetGlobal(&variable, nullptr, module, "shared_word"));
  OBSERVE(*reinterpret_cast<unsigned*>(variable));
  OBSERVE(cuModuleGetGlobal(nullptr, nullptr, module, "counter"));
  OBSERVE(cuModuleGetGlobal(&variable, &size, module, "add"));
  OBSERVE(cuModuleGetGlobal(&variable, &size, module, "counter"));
  OBSERVE(cuLaunchKernel(function("count", module), 2, 1, 1, 3, 1, 1, 0, nullptr, nullptr, nullptr));
  OBSERVE(cuLaunchKernel(function("count"), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  OBSERVE(word_at(variable));
  OBSERVE(cuModuleUnload(module));
  OBSERVE(cuModuleUnload(nullptr));

  OBSERVE(cuModuleLoadData(&other, nullptr));
  OBSERVE(cuModuleLoadData(nullptr, ptx));
  OBSERVE(cuModuleLoadData(&other, "these words are not device code"));
  OBSERVE(cuModuleLoadData(&other, (header + ".entry k( {").c_str()));
  OBSERVE(cuModuleLoadData(&other, ".version 99.0\n.target sm_75\n.address_size 64\n"));
  OBSERVE(cuModuleLoad(&other, "/no/such/file.ptx"));
  OBSERVE(cuModuleLoad(&other, nullptr));
  char log[200] = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  OBSERVE(cuModuleLoadDataEx(&other, (header + ".entry k( {").c_str(), 2, options, values));
  OBSERVE(std::strlen(log) > 0);
  options[0] = static_cast<CUjit_option>(60);
  OBSERVE(cuModuleLoadDataEx(&other, ptx, 1, options, values));
  OBSERVE(cuModuleLoadDataEx(&other, ptx, 1, nullptr, nullptr));
}

COMPAT_CASE("module/a library stands apart from contexts") {
  PREPARE(cuInit(0));
  CUlibrary library = load_library();
  CUlibrary owner = nullptr;
  CUkernel kernel = nullptr;
  CUfunction in_primary = nullptr;
  CUfunction in_other = nullptr;
  CUmodule module = nullptr;
  CUdeviceptr managed = 0;
  CUdeviceptr counter = 0;
  size_t size = 0;
  unsigned count = 0;
  int value = 0;
  constexpr auto dynamic_limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  OBSERVE(cuLibraryGetKernel(&kernel, library, "absent"));
  OBSERVE(cuLibraryGetKernel(&kernel, library, "count"));
  OBSERVE(cuLibraryGetKernelCount(&count, library));
  OBSERVE(count);
  OBSERVE(cuKernelGetLibrary(&owner, kernel));
  OBSERVE(owner == library);
  OBSERVE(cuKernelGetFunction(&in_primary, kernel));
  OBSERVE(cuLibraryGetModule(&module, library));
  OBSERVE(cuLibraryGetGlobal(&counter, &size, library, "counter"));
  OBSERVE(cuLibraryGetManaged(&managed, &size, library, "shared_word"));
  OBSERVE(cuKernelGetAttribute(&value, dynamic_limit, kernel, 0));
  OBSERVE(value);
  OBSERVE(cuKernelGetAttribute(&value, dynamic_limit, kernel, 99));
  OBSERVE(cuKernelSetAttribute(dynamic_limit, 60000, kernel, 0));

  start();
  OBSERVE(cuLibraryGetManaged(&counter, &size, library, "counter"));
  OBSERVE(cuLibraryGetGlobal(&counter, &size, library, "shared_word"));
  OBSERVE(counter == managed);
  OBSERVE(cuKernelGetFunction(&in_primary, kernel));
  OBSERVE(function_attribute(in_primary, dynamic_limit));
  OBSERVE(cuFuncSetAttribute(in_primary, dynamic_limit, 70000));
  OBSERVE(cuKernelGetAttribute(&value, dynamic_limit, kernel, 0));
  OBSERVE(value);
  OBSERVE(cuKernelSetAttribute(dynamic_limit, 65000, kernel, 0));
  OBSERVE(function_attribute(in_primary, dynamic_limit));
  OBSERVE(cuFuncGetAttribute(&value, dynamic_limit, reinterpret_cast<CUfunction>(kernel)));
  OBSERVE(cuFuncSetAttribute(reinterpret_cast<CUfunction>(kernel), dynamic_limit, 0));
  OBSERVE(cuLibraryGetModule(&module, library));
  OBSERVE(function("count", module) == in_primary);
  OBSERVE(cuModuleUnload(module));
  OBSERVE(
      cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  OBSERVE(cuLibraryGetGlobal(&counter, &size, library, "counter"));
  OBSERVE(word_at(counter));

  new_context();
  OBSERVE(cuKernelGetFunction(&in_other, kernel));
  OBSERVE(in_other == in_primary);
  OBSERVE(function_attribute(in_other, dynamic_limit));
  OBSERVE(cuLibraryGetGlobal(&counter, &size, library, "counter"));
  OBSERVE(word_at(counter));
  OBSERVE(cuLibraryUnload(library));
  OBSERVE(cuLibraryUnload(nullptr));
  OBSERVE(cuLibraryGetKernel(&kernel, nullptr, "count"));
  OBSERVE(cuKernelGetFunction(&in_other, nullptr));
  OBSERVE(cuLibraryLoadData(&library, nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OBSERVE(cuLibraryLoadFromFile(&library, "/no/such/file.ptx", nullptr, nullptr, 0, nullptr, nullptr, 0));
}

COMPAT_CASE("module/the linker joins PTX inputs") {
  start();
  std::string caller = header + R"(.extern .func (.param .u32 r) answer();
    .visible .entry ask(.param .u64 word, .param .u32 unused) {
      .reg .b64 %p; .reg .b32 %v; .param .u32 r;
      call (r), answer, (); ld.param.u32 %v, [r]; ld.param.u64 %p, [word]; st.u32 [%p], %v; ret; })";
  std::string callee = header + ".visible .func (.param .u32 r) answer() { st.param.u32 [r], 42; ret; }";
  CUlinkState link = nullptr;
  const auto add = [&](std::string& text) {
    return cuLinkAddData(link, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, "input", 0, nullptr, nullptr);
  };
  void* image = nullptr;
  size_t size = 0;
  CUmodule module = nullptr;
  OBSERVE(cuLinkCreate(0, nullptr, nullptr, nullptr));
  OBSERVE(cuLinkCreate(0, nullptr, nullptr, &link));
  OBSERVE(add(caller));
  OBSERVE(add(callee));
  OBSERVE(cuLinkComplete(link, &image, &size));
  const std::string copy{static_cast<const char*>(image), size};
  OBSERVE(cuLinkDestroy(link));
  OBSERVE(cuModuleLoadData(&module, copy.data()));
  const CUdeviceptr word = zeroed();
  OBSERVE(launch(function("ask", module), word, 0));
  OBSERVE(word_at(word));

  std::string broken = header + ".entry k( {";
  OBSERVE(cuLinkCreate(0, nullptr, nullptr, &link));
  OBSERVE(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "/no/such/file.ptx", 0, nullptr, nullptr));
  OBSERVE(cuLinkAddData(link, CU_JIT_INPUT_PTX, nullptr, 0, "input", 0, nullptr, nullptr));
  OBSERVE(add(broken));
  OBSERVE(cuLinkDestroy(link));
  OBSERVE(cuLinkDestroy(nullptr));
}

COMPAT_CASE("module/function attributes and occupancy") {
  start();
  CUmodule module = load_module();
  CUfunction narrow = function("narrow", module);
  CUfunction add = function("add", module);
  int value = 0;
  int grid = 0;
  for (const int which : {0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 14, 15, 31}) {
    const auto attribute = static_cast<CUfunction_attribute>(which);
    value = 99;
    const CUresult got = cuFuncGetAttribute(&value, attribute, narrow);
    compat::observe(compat::words("attribute", which),
                    compat::words(got, value, cuFuncSetAttribute(narrow, attribute, value)));
  }
  OBSERVE(function_attribute(add, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  OBSERVE(function_attribute(function("exact", module), CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  for (const int size : {-1, 0, 231424, 231425}) {
    compat::observe(compat::words("dynamic limit", size),
                    cuFuncSetAttribute(narrow, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, size));
  }
  for (const int percent : {-2, 100, 101, -1}) {
    compat::observe(compat::words("carve-out", percent),
                    cuFuncSetAttribute(narrow, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent));
  }
  OBSERVE(cuFuncGetAttribute(nullptr, CU_FUNC_ATTRIBUTE_NUM_REGS, add));
  OBSERVE(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr));
  for (const int block : {-1, 0, 1, 96, 256, 1024, 1025}) {
    for (const size_t shared : {0, 20000, 100000}) {
      for (CUfunction kernel : {add, narrow}) {
        value = 99;
        const CUresult result = cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, kernel, block, shared);
        compat::observe(compat::words(kernel == add ? "add" : "narrow", block, shared),
                        compat::words(result, value));
      }
    }
  }
  OBSERVE(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&value, add, 32, 0, 2));
  for (const int limit : {0, 100, 500, -1}) {
    OBSERVE(cuOccupancyMaxPotentialBlockSize(&grid, &value, add, nullptr, 0, limit));
    OBSERVE(compat::words(value, grid / attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)));
  }
  size_t shared = 0;
  for (const int blocks : {0, 1, 8, 33}) {
    const CUresult result = cuOccupancyAvailableDynamicSMemPerBlock(&shared, narrow, blocks, 64);
    compat::observe(compat::words("shared memory for", blocks), compat::words(result, shared));
  }
  OBSERVE(cuFuncSetCacheConfig(add, CU_FUNC_CACHE_PREFER_SHARED));
}

COMPAT_CASE("module/launches check their shape and their arguments") {
  start();
  CUmodule module = load_module();
  CUfunction add = function("add", module);
  CUfunction narrow = function("narrow", module);
  CUfunction exact = function("exact", module);
  CUdeviceptr word = zeroed();
  unsigned one = 1;
  void* arguments[] = {&word, &one};
  const CUlaunchConfig single{1, 1, 1, 1, 1, 1};
  const auto run = [&](CUfunction kernel, const CUlaunchConfig& config) {
    return cuLaunchKernelEx(&config, kernel, arguments, nullptr);
  };
  OBSERVE(cuLaunchKernel(add, 2, 3, 4, 5, 6, 7, 0, nullptr, arguments, nullptr));
  OBSERVE(word_at(word));
  OBSERVE_CHANGED(run(add, p), single, p.gridDimX = 0);
  OBSERVE_CHANGED(run(add, p), single, p.gridDimX = 0x80000000);
  OBSERVE_CHANGED(run(add, p), single, p.gridDimY = 65536);
  OBSERVE_CHANGED(run(add, p), single, p.blockDimY = 0);
  OBSERVE_CHANGED(run(add, p), single, p.blockDimX = 1025);
  OBSERVE_CHANGED(run(add, p), single, p.blockDimZ = 65);
  OBSERVE_CHANGED(run(add, p), single, p.blockDimX = 33, p.blockDimY = 32);
  OBSERVE_CHANGED(run(add, p), single, p.sharedMemBytes = 49152);
  OBSERVE_CHANGED(run(add, p), single, p.sharedMemBytes = 49153);
  OBSERVE_CHANGED(run(add, p), single, p.numAttrs = 1);
  OBSERVE_CHANGED(run(narrow, p), single, p.sharedMemBytes = 49152);
  OBSERVE_CHANGED(run(narrow, p), single, p.blockDimX = 129);
  OBSERVE_CHANGED(run(narrow, p), single, p.blockDimY = 128);
  OBSERVE_CHANGED(run(exact, p), single, p.blockDimX = 64);
  OBSERVE_CHANGED(run(exact, p), single, p.blockDimX = 32);
  OBSERVE_CHANGED(run(exact, p), single, p.blockDimY = 64);
  OBSERVE(run(nullptr, single));
  OBSERVE(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  for (const int id : {0, 1, 2, 3, 5, 6, 8, 9, 10, 13, 14, 15, 16, 31}) {
    CUlaunchAttribute zero{static_cast<CUlaunchAttributeID>(id)};
    compat::observe(compat::words("attribute", id), run(add, {1, 1, 1, 1, 1, 1, 0, nullptr, &zero, 1}));
  }

  struct {
    CUdeviceptr word;
    unsigned n;
  } packed{zeroed(), 5};
  size_t size = 12;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  OBSERVE(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  OBSERVE(word_at(packed.word));
  OBSERVE(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra));
  for (const size_t tried : {8, 16}) {
    size = tried;
    compat::observe(compat::words("buffer of", size),
                    cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  }
  const unsigned resident = 2 * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  OBSERVE(cuLaunchCooperativeKernel(add, resident, 1, 1, 1024, 1, 1, 0, nullptr, arguments));
  OBSERVE(cuLaunchCooperativeKernel(add, resident + 1, 1, 1, 1024, 1, 1, 0, nullptr, arguments));
  OBSERVE(cuCtxSynchronize());
}
