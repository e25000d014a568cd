// runtime_symbol for the shared runtime.
#include <dlfcn.h>

#include "compat_tests/cases/runtime/support/runtime_symbols.hpp"

void* compat::runtime_symbol(const std::string& name) { return dlsym(RTLD_DEFAULT, name.c_str()); }
