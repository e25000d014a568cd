// runtime_symbol for a static runtime, whose names the dynamic loader never sees.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <map>

#include "base/arch/redirection.hpp"
#include "compat_tests/cases/runtime/support/runtime_symbols.hpp"

// Only their addresses are taken. So the link also proves that the archive has every function of NVIDIA's.
#define X(function) extern "C" void function();
#include "functions.inc"
#undef X

void* compat::runtime_symbol(const std::string& name) {
#define X(function) {#function, function},
  static const std::map<std::string, void (*)()> all{
#include "functions.inc"
  };
  const auto found = all.find(name);
  return found != all.end() ? reinterpret_cast<void*>(found->second) : nullptr;
}

namespace {

// As harness/main.cpp does for shared libraries, tells the runner which file holds the runtime that answers.
[[gnu::constructor]] void report_runtime() {
  Dl_info place{};
  void* function = reinterpret_cast<void*>(cudaMalloc);
  const auto* taken_over = opencudart::arch::read_jump(static_cast<const char*>(function));
  dladdr(taken_over != nullptr ? taken_over->target : function, &place);
  // main must be the first to touch stdout's buffer.
  dprintf(STDOUT_FILENO, "# loaded %s\n", place.dli_fname);
}

}  // namespace
