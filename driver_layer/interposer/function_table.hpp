// The driver's functions that the interposer stands before, and how a program comes to call ours in their
// place.
#pragma once

#include <atomic>

namespace opencudart::interposer {

// One form of a function.
struct Function {
  // The driver's own, which is opened if need be. Where there is none, this gives one that returns an error.
  void* target() {
    void* known = found.load(std::memory_order_relaxed);
    return known != nullptr ? known : find_target();
  }

  void* find_target();

  const char* name;      // As in the manual: "cuMemcpyHtoD".
  const char* exported;  // "cuMemcpyHtoD_v2_ptds"
  const char* suffix;    // "_ptds", "_ptsz" or "".
  int version;
  const void* wrapper;  // Leads to a pointer of the function's type.
  std::atomic<void*> found = nullptr;
};

// Ours for what dlsym has found under that name, or else the same.
void* stand_before_export(const char* exported, void* address);

// Ours for what cuGetProcAddress has found under that name, or else the same.
void* stand_before_function(const char* name, void* address);

}  // namespace opencudart::interposer
