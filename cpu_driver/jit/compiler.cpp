#include "cpu_driver/jit/compiler.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <filesystem>
#include <mutex>

#include "cpu_driver/interpreter/background_thread.hpp"
#include "cpu_driver/jit/code_cache.hpp"
#include "cpu_driver/jit/llvm/backend.hpp"
#include "cpu_driver/jit/translate/builder.hpp"

namespace opencudart::cpu::jit {
namespace {

constinit std::atomic<bool> is_missing = false;
constinit CompilerCounts counts;

// It lies beside the driver, or beside the file that the driver's name links to.
const Backend* load_backend() {
  Dl_info self{};
  std::error_code error;
  dladdr(reinterpret_cast<void*>(&load_backend), &self);
  const auto path = std::filesystem::canonical(self.dli_fname, error).replace_filename(Backend::file_name);
  void* library = error ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, Backend::entry_point) : nullptr;
  return entry != nullptr ? reinterpret_cast<const Backend* (*)()>(entry)() : nullptr;
}

void receive(void* receiver, const char* bytes, size_t size) {
  static_cast<std::string*>(receiver)->assign(bytes, size);
}

class Compiler {
 public:
  MachineCode compile(const std::string& text) {
    if (backend_ == nullptr) {
      is_missing = true;
      return {.failure = fmt::format("{} cannot be loaded", Backend::file_name)};
    }
    const std::scoped_lock lock{mutex_};
    const std::string key = backend_->identity + ('\n' + text);
    std::optional<std::string> object = cache_.find(key);
    if (!object) {
      if (!backend_->compile(text.data(), text.size(), receive, &object.emplace()))
        return {.failure = *object};
      cache_.add(key, *object);
    }
    return load(*object);
  }

 private:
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
  CodeCache cache_{backend_ != nullptr ? CodeCache::users_folder() : "", CodeCache::usual_limit};
};

class BackgroundJobs {
 public:
  bool add(std::function<void()> job) {
    const std::scoped_lock lock{mutex_};
    jobs_.push_back(std::move(job));
    has_thread_ = has_thread_ || start_background_thread("opencudart-jit", [this] { serve(); });
    if (!has_thread_) jobs_.clear();
    return has_thread_;
  }

 private:
  void serve() {
    std::unique_lock lock{mutex_};
    while (!jobs_.empty()) {
      {
        const std::function<void()> job = std::move(jobs_.front());
        jobs_.pop_front();
        lock.unlock();
        job();
      }
      lock.lock();
    }
    has_thread_ = false;
  }

  std::mutex mutex_;
  std::deque<std::function<void()>> jobs_;
  bool has_thread_ = false;
};

}  // namespace

MachineCode compile(const std::string& text) {
  try {
    static Compiler& compiler =
        *new Compiler;  // Never destroyed: its thread may outlive the program's destructors.
    MachineCode code = compiler.compile(text);
    ++(code.function != nullptr ? counts.regions : counts.failures);
    return code;
  } catch (const std::bad_alloc&) {
    return {.failure = "out of memory"};
  }
}

bool compile_in_background(std::string text, std::function<void(MachineCode)> done) {
  static BackgroundJobs& jobs = *new BackgroundJobs;
  return jobs.add([text = std::move(text), done = std::move(done)] { done(compile(text)); });
}

const CompilerCounts& compiler_counts() { return counts; }

bool compiler_is_missing() { return is_missing.load(std::memory_order_relaxed); }

}  // namespace opencudart::cpu::jit
