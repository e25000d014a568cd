// What the library with LLVM inside offers the driver. Each has its own C++ library, so only plain types
// cross.
#pragma once

#include <cstddef>

namespace opencudart::cpu::jit {

struct Backend {
  using Receive = void (*)(void* receiver, const char* bytes, size_t size);
  // Null if LLVM cannot serve this machine. An empty name stands for the host's own processor.
  using EntryPoint = const Backend* (*)(const char* processor);

  static constexpr const char* file_name = "libopencudart_jit.so";
  static constexpr const char* entry_point = "opencudart_jit_backend_1";

  // All that the code depends on beside its text: LLVM's version, the passes and the processor.
  const char* identity;
  // Hands over an object file, or else why there is none. One thread at a time may call it.
  bool (*compile)(const char* text, size_t size, Receive receive, void* receiver);
  // Null, with the reason handed over, if the object cannot be loaded.
  void* (*load)(const char* object, size_t size, const char* function, void** handle, Receive receive,
                void* receiver);
  void (*unload)(void* handle);
};

}  // namespace opencudart::cpu::jit
