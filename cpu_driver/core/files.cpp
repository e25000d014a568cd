// Reading and writing whole files.
#include "cpu_driver/core/files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "base/text/printable.hpp"
#include "cpu_driver/core/refusal.hpp"
#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/streams/scheduler.hpp"

namespace opencudart::cpu {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const char* path, const char* mode, CUresult otherwise) {
  require(path != nullptr, "the path is null");
  File file{std::fopen(path, mode), std::fclose};
  require(file != nullptr, otherwise, "cannot open {}", printable(path));
  return file;
}

}  // namespace

std::string read_file(const char* path) {
  const Unlocked unlocked;
  const File file = open_file(path, "rbe", CUDA_ERROR_FILE_NOT_FOUND);
  struct stat status{};
  fstat(fileno(file.get()), &status);
  // A pipe or a device has no size, and may have no end.
  const std::size_t most = std::max<std::size_t>(status.st_size, ptx::limits::module_bytes);
  const std::string shown = printable(path);
  std::string contents;
  char chunk[1 << 14];
  while (std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const std::size_t length = std::fread(chunk, 1, sizeof chunk, file.get());
    require(contents.size() + length <= most, CUDA_ERROR_INVALID_IMAGE, "{} has not ended after {} MiB",
            shown, most >> 20);
    contents.append(chunk, length);
  }
  require(std::ferror(file.get()) == 0, CUDA_ERROR_FILE_NOT_FOUND, "cannot read {}", shown);
  return contents;
}

void write_file(const char* path, const std::string& contents) {
  const Interruptible interruptible;
  const File file = open_file(path, "wbe", CUDA_ERROR_OPERATING_SYSTEM);
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size();
  require(written && std::fflush(file.get()) == 0, CUDA_ERROR_OPERATING_SYSTEM, "cannot write {}",
          printable(path));
}

}  // namespace opencudart::cpu
