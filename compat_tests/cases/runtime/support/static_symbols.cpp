// runtime_symbol for our static runtime, whose names the dynamic loader never sees.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <map>

#include "compat_tests/cases/runtime/support/runtime_symbols.hpp"

// Only their addresses are taken. So the link also proves that the archive has every function of NVIDIA's.
#define X(function) extern "C" void function();
#include "functions.inc"
X(opencudart_version)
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

// As harness/main.cpp does for shared libraries, tells the runner which file holds the runtime.
[[gnu::constructor]] void report_runtime() {
  Dl_info place{};
  dladdr(reinterpret_cast<void*>(opencudart_version), &place);
  dprintf(STDOUT_FILENO, "# loaded %s\n",
          place.dli_fname);  // main must be the first to touch stdout's buffer.
}

}  // namespace
