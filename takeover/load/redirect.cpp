#include "takeover/load/redirect.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "base/settings/settings.hpp"
#include "takeover/load/code_patch.hpp"

// The function through which the thread has just come, until the runtime takes note of it.
extern "C" {
[[gnu::used,
  gnu::tls_model("initial-exec")]] constinit thread_local const opencudart::takeover::RedirectedFunction*
    takeover_entered_through = nullptr;
[[gnu::visibility("hidden")]] void takeover_thunk();
}
OPENCUDART_NOTING_THUNK("takeover_thunk", takeover_entered_through);

namespace opencudart::takeover {
namespace {

const PrivateRuntime* take_caller() {
  const RedirectedFunction* function = std::exchange(takeover_entered_through, nullptr);
  return function != nullptr ? function->runtime : nullptr;
}

[[noreturn]] void stand_in_for_newer_function() {
  stop(
      fmt::format("the program has called {}, which is newer than this opencudart. Use one that was built "
                  "with the program's release of CUDA, or a later one.",
                  takeover_entered_through->name));
}

// The run may have preloaded only the other major version.
void* open_our_runtime(const std::filesystem::path& installation, int major) {
  const std::string path = our_runtime(installation, major);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* tell = library != nullptr ? dlsym(library, "opencudart_serve_private_runtimes") : nullptr;
  if (tell == nullptr) throw std::runtime_error{dlerror()};
  reinterpret_cast<decltype(&opencudart_serve_private_runtimes)>(tell)(take_caller);
  return library;
}

}  // namespace

void redirect(const MappedObject& object, const std::string& path, const Plan& plan,
              const std::filesystem::path& installation, RedirectedFile& file) {
  std::vector<EntryPoint> entry_points;
  for (const FoundRuntime& runtime : plan.runtimes)
    entry_points.insert(entry_points.end(), runtime.entry_points.begin(), runtime.entry_points.end());
  const auto [first, last] = std::ranges::minmax_element(entry_points, {}, &EntryPoint::address);
  CodePatch patch{object, path, first->address, last->address + arch::jump_size};

  void* ours = open_our_runtime(installation, plan.major);
  file.runtime.release = plan.runtimes.front().release;
  file.functions.reserve(entry_points.size());
  for (const auto& [name, address] : entry_points) {
    if (!takes_a_jump(name)) continue;
    void* target = dlsym(ours, name.c_str());
    if (target == nullptr) {
      dlerror();  // Or the program would find it.
      target = reinterpret_cast<void*>(stand_in_for_newer_function);
    }
    file.functions.push_back(
        {{takeover_thunk, target}, plan.is_shared_runtime ? nullptr : &file.runtime, name});
    arch::write_jump(patch.at(address), &file.functions.back().redirection);
  }
  patch.apply();
}

// Past _exit, where the diagnostics would report on a program that never ran to its end.
void stop(const std::string& message) {
  constexpr int own_failure = 125;
  std::fflush(stdout);
  settings::warn(message);
  syscall(SYS_exit_group, own_failure);
  __builtin_unreachable();
}

}  // namespace opencudart::takeover
