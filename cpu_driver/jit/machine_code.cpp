#include "cpu_driver/jit/machine_code.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <mutex>

#include "base/arch/vectorised.hpp"
#include "base/files/user_cache.hpp"
#include "cpu_driver/jit/code_cache.hpp"
#include "cpu_driver/jit/llvm/backend.hpp"
#include "cpu_driver/jit/translate/builder.hpp"

namespace opencudart::cpu::jit {
namespace {

constinit std::atomic<bool> is_missing = false;

// It lies beside the driver, or beside the file that the driver's name links to.
const Backend* load_backend() {
  Dl_info self{};
  std::error_code error;
  dladdr(reinterpret_cast<void*>(&load_backend), &self);
  const auto path = std::filesystem::canonical(self.dli_fname, error).replace_filename(Backend::file_name);
  void* library = error ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, Backend::entry_point) : nullptr;
  return entry != nullptr ? reinterpret_cast<Backend::EntryPoint>(entry)(arch::narrower_processor())
                          : nullptr;
}

void receive(void* receiver, const char* bytes, size_t size) {
  static_cast<std::string*>(receiver)->assign(bytes, size);
}

class CachingCompiler {
 public:
  // Never destroyed: its threads may outlive the program's destructors.
  static CachingCompiler& instance() {
    static CachingCompiler& it = *new CachingCompiler;
    return it;
  }

  [[nodiscard]] std::optional<MachineCode> find(const std::string& text) const {
    const std::optional<std::string> object = backend_ != nullptr ? cache_.find(key_of(text)) : std::nullopt;
    return object ? std::optional{load(*object)} : std::nullopt;
  }

  MachineCode compile(const std::string& text) {
    if (backend_ == nullptr) {
      is_missing = true;
      return {.failure = fmt::format("{} cannot be loaded", Backend::file_name)};
    }
    const std::scoped_lock lock{mutex_};
    std::string object;
    if (!backend_->compile(text.data(), text.size(), receive, &object)) return {.failure = object};
    cache_.add(key_of(text), object);
    return load(object);
  }

 private:
  [[nodiscard]] std::string key_of(const std::string& text) const {
    return backend_->identity + ('\n' + text);
  }

  [[nodiscard]] MachineCode load(const std::string& object) const {
    MachineCode code;
    void* handle = nullptr;
    code.function = reinterpret_cast<CompiledRegion::Function>(backend_->load(
        object.data(), object.size(), Builder::function_name, &handle, receive, &code.failure));
    if (code.function == nullptr) return code;
    // In a forked child, a thread that is gone may hold LLVM's locks.
    code.owner = {handle, [backend = backend_, process = getpid()](void* it) {
                    if (getpid() == process) backend->unload(it);
                  }};
    return code;
  }

  const Backend* const backend_ = load_backend();
  std::mutex mutex_;
  CodeCache cache_{backend_ != nullptr ? user_cache_folder("jit") : "", CodeCache::usual_limit};
};

}  // namespace

std::optional<MachineCode> load_from_cache(const std::string& text) {
  return CachingCompiler::instance().find(text);
}

MachineCode compile_into_cache(const std::string& text) { return CachingCompiler::instance().compile(text); }

bool compiler_is_missing() { return is_missing.load(std::memory_order_relaxed); }

}  // namespace opencudart::cpu::jit
