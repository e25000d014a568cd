#include "base/files/read_file.hpp"

#include <array>
#include <cstdio>
#include <memory>

namespace opencudart {

std::string read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "re"), std::fclose};
  std::string bytes;
  std::array<char, 4096> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0)
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  return bytes;
}

}  // namespace opencudart
