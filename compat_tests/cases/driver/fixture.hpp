// What the driver-level cases share: a context, a small module, and a way to hold a stream up.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

#include "compat_tests/harness/driver_case.hpp"

namespace fixture {

inline constexpr size_t mib = size_t{1} << 20;

// add(word, n) adds n to *word once for each thread. count() does the same to `counter`, with 1.
inline constexpr const char* ptx = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 counter = 7;
.visible .const .align 4 .u32 table[4] = {1, 2, 3, 4};
.visible .global .attribute(.managed) .align 4 .u32 shared_word = 5;
.visible .entry add(.param .u64 word, .param .u32 n) {
  .reg .b64 %p; .reg .b32 %n;
  ld.param.u64 %p, [word];
  ld.param.u32 %n, [n];
  red.add.u32 [%p], %n;
  ret;
}
.visible .entry scale(.param .u64 word, .param .u32 n) {
  .reg .b64 %p; .reg .b32 %n, %v;
  ld.param.u64 %p, [word];
  ld.param.u32 %n, [n];
  ld.u32 %v, [%p];
  mul.lo.u32 %v, %v, %n;
  st.u32 [%p], %v;
  ret;
}
.visible .entry count() {
  red.global.add.u32 [counter], 1;
  ret;
}
.visible .entry narrow(.param .u64 word) .maxntid 128, 1, 1 {
  .shared .align 4 .b8 tile[1024];
  .reg .b64 %p; .reg .b32 %v;
  ld.param.u64 %p, [word];
  st.volatile.shared.u32 [tile], 1;
  ld.volatile.shared.u32 %v, [tile];
  st.u32 [%p], %v;
  ret;
}
.visible .entry exact() .reqntid 64, 1, 1 { ret; }
)";

// Initialises the driver and makes the device's primary context current.
inline CUcontext start(CUdevice device = 0) {
  CUcontext context = nullptr;
  PREPARE(cuInit(0));
  PREPARE(cuDevicePrimaryCtxRetain(&context, device));
  PREPARE(cuCtxSetCurrent(context));
  return context;
}

inline CUcontext new_context(CUdevice device = 0) {
  CUcontext context = nullptr;
  PREPARE(cuCtxCreate(&context, nullptr, 0, device));
  return context;
}

inline CUcontext current() {
  CUcontext context = nullptr;
  PREPARE(cuCtxGetCurrent(&context));
  return context;
}

inline int attribute(CUdevice_attribute which) {
  int value = 0;
  PREPARE(cuDeviceGetAttribute(&value, which, 0));
  return value;
}

inline CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

inline CUdeviceptr zeroed(size_t bytes = 4) {
  CUdeviceptr block = 0;
  PREPARE(cuMemAlloc(&block, bytes));
  PREPARE(cuMemsetD8(block, 0, bytes));
  PREPARE(cuStreamSynchronize(nullptr));
  return block;
}

inline uint32_t* pinned(size_t bytes) {
  void* block = nullptr;
  PREPARE(cuMemAllocHost(&block, bytes));
  return static_cast<uint32_t*>(block);
}

// Waits for the context, then reads one word.
inline uint32_t word_at(CUdeviceptr where) {
  uint32_t value = 0;
  PREPARE(cuCtxSynchronize());
  PREPARE(cuMemcpyDtoH(&value, where, sizeof value));
  return value;
}

inline std::string hex(const void* data, size_t bytes) {
  std::string text;
  for (size_t i = 0; i < bytes; ++i) {
    const unsigned byte = static_cast<const unsigned char*>(data)[i];
    text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  return text;
}

inline std::string hex_at(CUdeviceptr where, size_t bytes) {
  std::vector<char> copy(bytes);
  PREPARE(cuMemcpyDtoH(copy.data(), where, bytes));
  return hex(copy.data(), bytes);
}

inline CUstream new_stream(unsigned flags = CU_STREAM_DEFAULT) {
  CUstream stream = nullptr;
  PREPARE(cuStreamCreate(&stream, flags));
  return stream;
}

inline CUevent new_event(unsigned flags = CU_EVENT_DEFAULT) {
  CUevent event = nullptr;
  PREPARE(cuEventCreate(&event, flags));
  return event;
}

inline CUgraph new_graph() {
  CUgraph graph = nullptr;
  PREPARE(cuGraphCreate(&graph, 0));
  return graph;
}

inline CUgraphExec instantiate(CUgraph graph, unsigned long long flags = 0) {
  CUgraphExec exec = nullptr;
  PREPARE(cuGraphInstantiate(&exec, graph, flags));
  return exec;
}

inline CUarray new_array(const CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
  CUarray array = nullptr;
  PREPARE(cuArray3DCreate(&array, &descriptor));
  return array;
}

inline CUmodule load_module() {
  CUmodule module = nullptr;
  PREPARE(cuModuleLoadData(&module, ptx));
  return module;
}

inline CUfunction function(const char* name, CUmodule module = load_module()) {
  CUfunction found = nullptr;
  PREPARE(cuModuleGetFunction(&found, module, name));
  return found;
}

// Launches add or scale with one thread.
inline CUresult launch(CUfunction kernel, CUdeviceptr word, uint32_t n, CUstream stream = nullptr) {
  void* arguments[] = {&word, &n};
  return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
}

inline void do_nothing(void* /*data*/) {}

template <typename Work>
void on_another_thread(Work work) {
  std::thread{work}.join();
}

// Holds a stream up until it is opened or its time runs out, so that no case can hang.
class Gate {
 public:
  explicit Gate(CUstream stream, std::chrono::milliseconds limit = std::chrono::seconds{2}) : limit_{limit} {
    PREPARE(cuLaunchHostFunc(stream, [](void* gate) { static_cast<Gate*>(gate)->hold(); }, this));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    open();
    while (!passed_) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }

  void open() { open_ = true; }
  [[nodiscard]] bool passed() const { return passed_; }

 private:
  void hold() {
    const auto deadline = std::chrono::steady_clock::now() + limit_;
    while (!open_ && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    passed_ = true;
  }

  std::chrono::milliseconds limit_;
  std::atomic<bool> open_{false};
  std::atomic<bool> passed_{false};
};

// The call's result, and whether it waited for earlier work on `stream`.
template <typename Call>
std::string waits_for(CUstream stream, Call call) {
  std::string outcome;
  {
    const Gate gate{stream, std::chrono::milliseconds{200}};
    const CUresult result = call();
    outcome = compat::words(result, gate.passed() ? "after waiting" : "at once");
  }
  PREPARE(cuCtxSynchronize());
  return outcome;
}

}  // namespace fixture

#define OBSERVE_WAIT(stream, ...)                    \
  ::compat::observe(#__VA_ARGS__ " behind " #stream, \
                    ::fixture::waits_for(stream, [&] { return __VA_ARGS__; }))

// Observes `call` on `p`, a copy of `base` with one change.
#define OBSERVE_CHANGED(call, base, ...)                \
  do {                                                  \
    auto p = base;                                      \
    __VA_ARGS__;                                        \
    compat::observe(#call " with " #__VA_ARGS__, call); \
  } while (false)
