// Which file a descriptor or a path leads to, whatever it is called. Safe in a signal handler.
#pragma once

#include <sys/stat.h>

namespace opencudart {

struct FileId {
  static FileId of(int descriptor) {
    struct stat status{};
    return fstat(descriptor, &status) == 0 ? FileId{status.st_dev, status.st_ino} : FileId{};
  }

  static FileId of(const char* path) {
    struct stat status{};
    return stat(path, &status) == 0 ? FileId{status.st_dev, status.st_ino} : FileId{};
  }

  [[nodiscard]] bool exists() const { return device != 0 || inode != 0; }
  [[nodiscard]] bool is(FileId other) const {
    return exists() && device == other.device && inode == other.inode;
  }

  dev_t device = 0;
  ino_t inode = 0;
};

}  // namespace opencudart
