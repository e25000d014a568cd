// What the compiler's start-up code tells the runtime about a program: its fat binaries and their symbols.
// Registration fills in the pointers; the driver's handles follow when a symbol is first used.
#pragma once

#include <cuda.h>

#include <atomic>
#include <vector>

#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {

struct Symbol;

struct FatBinary {
  // Generated code may read the wrapper back through its handle, which points here. Null once unregistered.
  std::atomic<void*> wrapper = nullptr;
  std::atomic<CUlibrary> library = nullptr;

  // Guarded by the registry's lock.
  std::vector<Symbol*> symbols;
  std::vector<CUlibrary> libraries;  // `library`, and any that threads loaded as they raced to be first.
  bool complete = false;
};

// A kernel's function in one context. Immutable, so a launch reads it with no lock.
struct BoundFunction {
  ContextId context;
  CUfunction function;
  const BoundFunction* older;
};

struct Symbol {
  enum class Kind { kernel, variable, managed_variable };

  Kind kind = Kind::kernel;
  FatBinary* binary = nullptr;
  const char* name = nullptr;  // Mangled. It lives in the program, so only while the binary is registered.

  // What the program calls it: a kernel's host stub, a variable's host shadow, or the pointer through which
  // host code reaches a managed variable.
  const void* host = nullptr;

  // A later registration of the same host address by another binary, which takes over when this one goes.
  Symbol* next_registration = nullptr;

  std::atomic<CUkernel> kernel = nullptr;
  std::atomic<const BoundFunction*> functions = nullptr;
  const void* managed_address = nullptr;
};

}  // namespace opencudart::runtime
