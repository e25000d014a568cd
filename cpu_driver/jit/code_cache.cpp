// A file is one zstd frame, with a checksum, of the key and then the object. It gets its name only when it is
// whole.
#include "cpu_driver/jit/code_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/files/read_file.hpp"

namespace opencudart::cpu::jit {
namespace {

namespace fs = std::filesystem;

constexpr size_t largest_object = 64 << 20;

std::string packed(const std::string& contents) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
  if (!context) return {};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(contents.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), contents.data(), contents.size());
  frame.resize(ZSTD_isError(size) != 0 ? 0 : size);
  return frame;
}

}  // namespace

CodeCache::CodeCache(std::string folder, uint64_t limit) : folder_(std::move(folder)), limit_(limit) {
  std::error_code ignored;
  fs::create_directories(fs::path{folder_}.parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  struct stat status{};
  if (stat(folder_.c_str(), &status) != 0 || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    folder_.clear();
}

std::string CodeCache::path_of(const std::string& key) const {
  return fmt::format("{}/{:016x}", folder_, std::hash<std::string>{}(key));
}

std::optional<std::string> CodeCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string frame = read_file(path_of(key));
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size <= key.size() || size - key.size() > largest_object) return std::nullopt;
  std::string contents(size, '\0');
  if (ZSTD_decompress(contents.data(), size, frame.data(), frame.size()) != size ||
      !contents.starts_with(key))
    return std::nullopt;
  utimensat(AT_FDCWD, path_of(key).c_str(), nullptr, 0);
  return contents.substr(key.size());
}

void CodeCache::add(const std::string& key, const std::string& object) {
  if (folder_.empty()) return;
  const std::string frame = packed(key + object);
  if (frame.size() > room_) {
    remove_oldest();
    room_ = limit_ / 8;
  }
  std::string draft = path_of(key) + ".XXXXXX";
  const int file = frame.size() <= room_ ? mkostemp(draft.data(), O_CLOEXEC) : -1;
  if (file < 0) return;
  room_ -= frame.size();
  const bool is_written = write(file, frame.data(), frame.size()) == std::ssize(frame);
  if (close(file) != 0 || !is_written || rename(draft.c_str(), path_of(key).c_str()) != 0)
    unlink(draft.c_str());
}

// It leaves room for what several processes add before each measures again.
void CodeCache::remove_oldest() const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator it{folder_, error}; !error && it != fs::directory_iterator{};
       it.increment(error)) {
    std::error_code gone;
    const uint64_t size = it->file_size(gone);
    if (!gone) files.emplace_back(it->last_write_time(gone), size, it->path());
  }
  std::ranges::sort(files, std::greater{});
  uint64_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += size;
    if (total > limit_ / 2) fs::remove(path, error);
  }
}

}  // namespace opencudart::cpu::jit
