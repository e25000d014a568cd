// The driver inside a container's limits. This program's fopen stands in for the control groups' files.
#include <dlfcn.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

namespace {

std::map<std::string, std::string> group_files;

constexpr size_t limit = size_t{512} << 20;

int worker_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
    std::string name;
    std::ifstream{task.path() / "comm"} >> name;
    count += name == "opencudart-work" ? 1 : 0;
  }
  return count;
}

}  // namespace

extern "C" std::FILE* fopen(const char* path, const char* mode) {
  const std::string_view name = path;
  if (!name.starts_with("/sys/fs/cgroup") && name != "/proc/self/cgroup" && name != "/proc/self/mountinfo")
    return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"))(path, mode);
  const auto file = group_files.find(std::filesystem::path{path}.lexically_normal());
  return file == group_files.end() ? nullptr : fmemopen(file->second.data(), file->second.size(), "r");
}

TEST_CASE("a device has the container's memory, and leaves the program a part of it") {
  for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    const std::string output = output_of({}, [&] {
      group_files[file] = std::to_string(limit);
      start();
      size_t free = 0;
      size_t total = 0;
      CUdeviceptr block = 0;
      void* pinned = nullptr;
      MUST(cuMemGetInfo(&free, &total));
      std::cout << (free >> 20) << ' ' << (total >> 20) << ' ';
      show(cuMemAlloc(&block, limit));
      show(cuMemAllocHost(&pinned, 2 * limit));
      show(cuMemAlloc(&block, free));
    });
    CHECK(output == "448 512 CUDA_ERROR_OUT_OF_MEMORY CUDA_ERROR_OUT_OF_MEMORY CUDA_SUCCESS ");
  }
}

TEST_CASE("under a quota of one core, a launch's own thread runs all of its blocks") {
  const std::string output = output_of({}, [] {
    unsetenv("OPENCUDART_CPU_THREADS");
    group_files["/sys/fs/cgroup/cpu.max"] = "100000 100000";
    start();
    CUdeviceptr word = zeroed_word();
    void* argument = &word;
    MUST(cuLaunchKernel(kernel(increment), 100000, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr));
    show_word(word);
    std::cout << ' ' << worker_threads();
  });
  CHECK(output == "100000 0");
}
