// Memory that other processes can map. It is a file with no name, so nothing outlasts the last process that
// has it.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace opencudart::cpu {

class SharedFile {
 public:
  // How another process finds it, through /proc. The system allows that to the same user only.
  struct Name {
    std::int32_t process;
    std::int32_t descriptor;
    std::uint64_t inode;
  };

  // These refuse on failure. A file is opened only if it was made for the same `purpose`.
  [[nodiscard]] static std::shared_ptr<SharedFile> create(const std::string& purpose, std::size_t size);
  [[nodiscard]] static std::shared_ptr<SharedFile> open(const std::string& purpose, const Name& name,
                                                        CUresult otherwise);
  // Null if it is another kind of file.
  [[nodiscard]] static std::shared_ptr<SharedFile> duplicate(const std::string& purpose, int descriptor);

  explicit SharedFile(int descriptor) : descriptor_(descriptor) {}
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] Name name() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  // All of it, in the place of the pages at `address` unless that is null.
  std::byte* map(std::byte* address = nullptr) const;

 private:
  int descriptor_;
};

}  // namespace opencudart::cpu
