#include "runtime/memory/host_rows.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/arch/streaming_copy.hpp"
#include "base/threads/thread_id.hpp"
#include "runtime/memory/host_pages.hpp"

namespace opencudart::runtime {
namespace {

// The program's rows are the call's "local" side, which the kernel touches as the thread itself would. The C
// library's wrappers are avoided because sanitizers intercept them, and would see a race with a worker.
bool copy_rows_guarded(const HostRows& rows, std::byte* packed, Direction direction) {
  const long call = direction == Direction::pack ? SYS_process_vm_writev : SYS_process_vm_readv;
  const long self = kernel_thread_id();  // The process's id names its first thread, which may have ended.
  std::array<iovec, 256> batch{};
  for (size_t row = 0; row < rows.count; row += batch.size()) {
    const size_t count = std::min(batch.size(), rows.count - row);
    for (size_t index = 0; index < count; ++index)
      batch[index] = {rows.first + (row + index) * rows.pitch, rows.width};
    const iovec ours{packed + row * rows.width, count * rows.width};
    if (std::cmp_not_equal(syscall(call, self, batch.data(), count, &ours, 1L, 0L), ours.iov_len))
      return false;
  }
  return true;
}

}  // namespace

bool program_handles_faults() {
  return std::ranges::any_of(std::array{SIGSEGV, SIGBUS}, [](int fault) {
    struct sigaction action{};
    return sigaction(fault, nullptr, &action) != 0 ||
           (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN);
  });
}

bool copy_host_rows(const HostRows& rows, std::byte* packed, Direction direction, CopyMethod method) {
  if (method == CopyMethod::guarded) return copy_rows_guarded(rows, packed, direction);
  for (size_t row = 0; row < rows.count; ++row) {
    std::byte* to = packed + row * rows.width;
    std::byte* from = rows.first + row * rows.pitch;
    if (direction == Direction::unpack) std::swap(to, from);
    if (method == CopyMethod::streamed) {
      arch::streaming_copy(to, from, rows.width);
    } else {
      std::memcpy(to, from, rows.width);
    }
  }
  return true;
}

}  // namespace opencudart::runtime
