// How far the processes under `opencudart check` have got. They keep it in the first bytes of the log, which
// they and the command map, so it takes no descriptor and no system call. Only the command shows it.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace opencudart::findings {

// There is no lock, which a killed process could keep. A reader may for a moment see parts of two kernels.
struct Progress {
  std::atomic<uint64_t> kernels;  // That have been launched. The rest is of the last one.
  std::atomic<uint64_t> blocks;   // 0 once it has ended.
  std::atomic<uint64_t> blocks_started;
  std::array<std::atomic<char>, 128> name;  // Filled up with zeros.

  // It stays mapped. Null if the log is gone, as it is for a process that has outlived the command.
  static Progress* in_log(const char* path) {
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) return nullptr;
    const bool has_room = lseek(file, 0, SEEK_END) >= static_cast<off_t>(sizeof(Progress));
    void* const bytes =
        has_room ? mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    close(file);
    return bytes != MAP_FAILED ? static_cast<Progress*>(bytes) : nullptr;
  }
};

}  // namespace opencudart::findings
