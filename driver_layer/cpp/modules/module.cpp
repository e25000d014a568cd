#include "opencudart/driver/module.hpp"

#include "driver_layer/cpp/modules/jit.hpp"
#include "driver_layer/cpp/modules/kernel.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

Module with_diagnostics(const Hold& module, const Jit& jit) {
  module->state = std::make_shared<std::vector<Diagnostic>>(jit.diagnostics());
  return Module{module};
}

Library record_library(Kind kind, CUlibrary raw, std::shared_ptr<Jit> jit) {
  require(raw != nullptr, "the raw handle is null");
  return Library{hold({.kind = kind, .raw = std::bit_cast<std::uint64_t>(raw), .state = std::move(jit)})};
}

Result<Library> wrap_library(Kind kind, CUlibrary raw) {
  return attempt([&] {
    started();
    return record_library(kind, raw, std::make_shared<Jit>(JitOptions{}));
  });
}

// Nothing says when a library that was given up is unloaded. The list needs no lock, so it is safe in a fork.
void keep_for_ever(std::shared_ptr<void> state) {
  struct LinkedImages {
    std::shared_ptr<void> state;
    LinkedImages* next = nullptr;
  };
  static constinit std::atomic<LinkedImages*> newest = nullptr;
  auto* kept = new LinkedImages{std::move(state)};
  kept->next = newest.exchange(kept);
}

// A wrong name is most often a mangled one, which a few of the right ones reveal.
std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 8;
  std::string list = names.empty() ? "none" : names.front();
  for (std::size_t index = 1; index < std::min(names.size(), most); ++index) list += ", " + names[index];
  return names.size() > most ? sentence({list, " and ", names.size() - most, " more"}) : list;
}

}  // namespace

Result<Module> Module::load(const Context& context, Image image, const JitOptions& options) {
  return inside(context, [&](const Resource&) {
    const auto jit = std::make_unique<Jit>(options);
    CUmodule raw = nullptr;
    jit->run(CU(ModuleLoadDataEx), &raw, loadable(image).c_str(), jit->count(), jit->keys(), jit->values());
    return with_diagnostics(own(context, Kind::loaded_module, raw), *jit);
  });
}

Result<Module> Module::load_file(const Context& context, const std::string& path, const JitOptions& options) {
  return attempt([&] { return *load(context, read_image(path), options); });
}

Result<Kernel> Module::kernel(const std::string& name) const {
  return inside(*this, [&](const Resource&) {
    CUfunction function = nullptr;
    const auto find = CU(ModuleGetFunction);
    const CUresult result = find.unchecked(&function, raw(), name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND) {
      find.check(result, {"there is no kernel ", name, "; the module has ", some_of(*kernel_names())});
    }
    find.check(result);
    return make_kernel(*this, function);
  });
}

Result<std::vector<std::string>> Module::kernel_names() const {
  return inside(*this, [&](const Resource&) {
    std::vector<CUfunction> functions(output(CU(ModuleGetFunctionCount), raw()));
    if (!functions.empty()) CU(ModuleEnumerateFunctions)(functions.data(), functions.size(), raw());
    std::vector<std::string> names;
    names.reserve(functions.size());
    for (CUfunction function : functions) names.emplace_back(output(CU(FuncGetName), function));
    return names;
  });
}

Result<Memory> Module::find_variable(const std::string& name, std::size_t size, std::size_t alignment) const {
  return inside(*this, [&](const Resource&) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    const auto find = CU(ModuleGetGlobal);
    find.check(find.unchecked(&address, &bytes, raw(), name.c_str()), {"looking for the variable ", name});
    return *reinterpret({hold_of(*this), address, bytes}, size, alignment);
  });
}

std::vector<Diagnostic> Module::diagnostics() const {
  if (!*this || !hold_of(*this)->state) return {};
  return hold_of(*this)->state_as<std::vector<Diagnostic>>();
}

Result<Library> Library::load(Image image, const JitOptions& options) {
  return attempt([&] {
    const auto jit = std::make_shared<Jit>(options);
    CUlibrary raw = nullptr;
    jit->run(CU(LibraryLoadData), &raw, loadable(image).c_str(), jit->keys(), jit->values(), jit->count(),
             nullptr, nullptr, 0);
    return record_library(Kind::library, raw, jit);
  });
}

Result<Library> Library::load_file(const std::string& path, const JitOptions& options) {
  return attempt([&] { return *load(read_image(path), options); });
}

Result<Library> Library::adopt(CUlibrary raw) { return wrap_library(Kind::library, raw); }

Result<Library> Library::borrow(CUlibrary raw) { return wrap_library(Kind::borrowed, raw); }

CUlibrary Library::release() {
  if (*this) keep_for_ever(hold_of(*this)->state);
  return std::bit_cast<CUlibrary>(give_up());
}

Result<Module> Library::in(const Context& context) const {
  return inside(context, [&](const Resource&) {
    const Jit& jit = use(*this).state_as<Jit>();
    CUmodule module = nullptr;
    jit.run(CU(LibraryGetModule), &module, raw());
    const Hold made = own(context, Kind::borrowed, module);
    made->parents.push_back(hold_of(*this));
    return with_diagnostics(made, jit);
  });
}

Result<std::vector<std::byte>> link(const Context& context, const std::vector<LinkInput>& inputs,
                                    const JitOptions& options) {
  return inside(context, [&](const Resource&) {
    require(!inputs.empty(), "there is nothing to link");
    const auto jit = std::make_shared<Jit>(options);
    CUlinkState state = nullptr;
    jit->run(CU(LinkCreate), jit->count(), jit->keys(), jit->values(), &state);
    const Hold linker = own(context, Kind::linker, state);
    linker->state = jit;  // Its release may be put off, and the options must outlive it.

    for (const auto& [image, type, name] : inputs) {
      std::string bytes = loadable(image);
      const std::size_t size = bytes.size() + (type == CU_JIT_INPUT_PTX ? 1 : 0);
      jit->run(CU(LinkAddData), state, type, bytes.data(), size, name.c_str(), 0, nullptr, nullptr);
    }
    void* linked = nullptr;
    std::size_t size = 0;
    jit->run(CU(LinkComplete), state, &linked, &size);
    const auto* first = static_cast<const std::byte*>(linked);
    return std::vector(first, first + size);
  });
}

}  // namespace opencudart::driver
