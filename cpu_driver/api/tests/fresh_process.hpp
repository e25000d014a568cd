// Runs part of a test in a process where the driver has not started, since it reads its settings once,
// and sets the scenes that the tests share.
#pragma once

#include <cuda.h>
#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <string>

// A call that must succeed. If it does not, the child's output says so.
#define MUST(...) ::fresh::must(#__VA_ARGS__, __VA_ARGS__)

namespace fresh {

using Environment = std::map<std::string, std::string>;

inline constexpr unsigned time_limit = 120;  // In seconds, for a child that hangs.

// Everything that `body` writes to stdout and stderr, then "[signal N]" or "[status N]" unless it exits with
// 0.
inline std::string output_of(const Environment& environment, const std::function<void()>& body) {
  int ends[2] = {};
  REQUIRE(pipe(ends) == 0);
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    std::cout << std::unitbuf;
    std::signal(SIGSEGV, SIG_DFL);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    for (const char* inherited : {"CUDA_VISIBLE_DEVICES", "CUDA_LOG_FILE", "OPENCUDART_CPU_DEVICES",
                                  "OPENCUDART_CPU_CAPABILITY", "OPENCUDART_CPU_MEMORY"})
      unsetenv(inherited);
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    alarm(time_limit);
    body();
    std::exit(0);
  }
  close(ends[1]);
  std::string output;
  char chunk[4096];
  for (ssize_t length = 0; (length = read(ends[0], chunk, sizeof chunk)) > 0;) output.append(chunk, length);
  close(ends[0]);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status)) return output + "[signal " + std::to_string(WTERMSIG(status)) + "]";
  return WEXITSTATUS(status) == 0 ? output : output + "[status " + std::to_string(WEXITSTATUS(status)) + "]";
}

inline void must(const char* call, CUresult result) {
  if (result == CUDA_SUCCESS) return;
  std::cout << call << " gave " << result;
  std::_Exit(1);
}

inline void show(CUresult result) {
  const char* name = "unknown";
  cuGetErrorName(result, &name);
  std::cout << name << ' ';
}

inline CUcontext start() {
  CUcontext context = nullptr;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  return context;
}

// `body` is that of a kernel with one 64-bit parameter, `word`.
inline CUfunction kernel(const std::string& body) {
  const std::string text =
      ".version 8.0\n.target sm_75\n.address_size 64\n.entry k(.param .u64 word) {\n"
      ".reg .b64 %p; .reg .b32 %v; .reg .pred %q; ld.param.u64 %p, [word];\n" +
      body + "\nret; }";
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  MUST(cuModuleLoadData(&module, text.c_str()));
  MUST(cuModuleGetFunction(&function, module, "k"));
  return function;
}

inline CUresult launch(CUfunction function, CUdeviceptr word, CUstream stream = nullptr) {
  void* argument = &word;
  return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, &argument, nullptr);
}

inline CUstream new_stream() {
  CUstream stream = nullptr;
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

inline constexpr const char* increment = "red.add.u32 [%p], 1;";
inline constexpr const char* spin_until_set =
    "again: ld.volatile.u32 %v, [%p]; setp.eq.u32 %q, %v, 0; @%q bra again;";

inline bool mentions(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

inline CUdeviceptr zeroed_word() {
  CUdeviceptr word = 0;
  MUST(cuMemAlloc(&word, 4));
  MUST(cuMemsetD32(word, 0, 1));
  MUST(cuStreamSynchronize(nullptr));
  return word;
}

inline void show_word(CUdeviceptr word) {
  unsigned value = 0;
  MUST(cuCtxSynchronize());
  MUST(cuMemcpyDtoH(&value, word, sizeof value));
  std::cout << value;
}

inline CUtexObject new_texture(const CUDA_RESOURCE_DESC& resource, unsigned flags = 0) {
  const CUDA_TEXTURE_DESC sampling{.flags = flags | CU_TRSF_READ_AS_INTEGER};
  CUtexObject texture = 0;
  MUST(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  return texture;
}

}  // namespace fresh
