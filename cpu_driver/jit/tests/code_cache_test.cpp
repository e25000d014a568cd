// The cache of compiled code.
#include "cpu_driver/jit/code_cache.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "base/files/read_file.hpp"

using opencudart::cpu::jit::CodeCache;
namespace fs = std::filesystem;

namespace {

struct Folder {
  ~Folder() { fs::remove_all(path); }

  [[nodiscard]] uint64_t bytes() const {
    uint64_t total = 0;
    for (const auto& file : fs::directory_iterator{path}) total += file.file_size();
    return total;
  }

  const fs::path path = fs::temp_directory_path() / ("code-cache-" + std::to_string(getpid()));
};

std::string noise(unsigned seed) {
  std::mt19937 random{seed};
  std::string bytes(1000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

}  // namespace

TEST_CASE("another run finds an object, by its own key alone") {
  const Folder folder;
  CodeCache{folder.path, 1 << 20}.add("one processor", noise(1));
  const CodeCache cache{folder.path, 1 << 20};
  CHECK(cache.find("one processor") == noise(1));
  CHECK_FALSE(cache.find("another processor"));
}

TEST_CASE("a file that is cut short or changed anywhere is not used") {
  const Folder folder;
  CodeCache cache{folder.path, 1 << 20};
  cache.add("key", noise(1));
  const fs::path file = *fs::directory_iterator{folder.path};
  const std::string whole = opencudart::read_file(file);
  for (size_t place = 0; place < whole.size(); place += 7) {
    std::string changed = whole;
    changed[place] ^= 0x40;
    for (const std::string& damaged : {changed, whole.substr(0, place)}) {
      std::ofstream{file} << damaged;
      CHECK(cache.find("key").value_or(noise(1)) == noise(1));
    }
  }
  CHECK_FALSE(cache.find("key"));
  cache.add("key", noise(1));
  CHECK(cache.find("key") == noise(1));
}

TEST_CASE("runs side by side keep it within its limit, and never see half a file") {
  constexpr uint64_t limit = 64'000;
  const Folder folder;
  std::vector<std::jthread> runs;
  runs.reserve(3);
  for (int run = 0; run < 3; ++run) {
    runs.emplace_back([&] {
      CodeCache cache{folder.path, limit};
      for (unsigned key = 0; key < 300; ++key) {
        cache.add(std::to_string(key), noise(key));
        CHECK(cache.find(std::to_string(key)).value_or(noise(key)) == noise(key));
      }
    });
  }
  runs.clear();
  CHECK(folder.bytes() <= limit);
  CHECK(folder.bytes() >= limit / 4);
}

TEST_CASE("a folder that others can write to is not used") {
  const Folder folder;
  CodeCache{folder.path, 1 << 20}.add("key", noise(1));
  fs::permissions(folder.path, fs::perms::others_write, fs::perm_options::add);
  CHECK_FALSE(CodeCache{folder.path, 1 << 20}.find("key"));
}
