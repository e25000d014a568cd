// The library that `opencudart run` preloads into every process of a run. It starts before any other, libc
// included, so its parts use no environ, no stdio and no heap when they start.
#pragma once

#include <dlfcn.h>

#include <atomic>

namespace opencudart::preload {

// May start the program again, and then does not return.
void settle_version(char** arguments, char** environment);

void start_watching_redirections();
void start_watching_exits();

// The definition of a function that ours hides. Look it up at the start: dlsym is not safe in a signal
// handler or after vfork, where these functions are called.
template <typename Function>
class NextDefinition {
 public:
  explicit constexpr NextDefinition(const char* name) : name_{name} {}

  Function* get() {
    if (function_ == nullptr) function_ = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_));
    return function_;
  }

 private:
  const char* name_;
  std::atomic<Function*> function_ = nullptr;
};

}  // namespace opencudart::preload
