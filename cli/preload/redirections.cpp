// Follows the program's redirections of stdout and stderr. Afterwards they look the same as a file that got
// the descriptor because it had been closed, and diagnostics may be written to the one but not to the other.
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/files/file_id.hpp"
#include "base/files/preload.hpp"
#include "cli/preload/start.hpp"

namespace opencudart::preload {
namespace {

using Reopen = std::FILE*(const char*, const char*, std::FILE*);

constinit NextDefinition<int(int, int)> next_dup2{"dup2"};
constinit NextDefinition<int(int, int, int)> next_dup3{"dup3"};
constinit NextDefinition<Reopen> next_freopen{"freopen"};
constinit NextDefinition<Reopen> next_freopen64{"freopen64"};

struct Stream {
  std::atomic<dev_t> device;
  std::atomic<ino_t> inode;
};

constinit std::array<Stream, 3> streams{};
constinit std::atomic<pid_t> owner = 0;

// A child of vfork redirects its own streams while it shares its parent's memory.
int note_redirection(int descriptor) {
  if ((descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) && getpid() == owner) {
    const FileId file = FileId::of(descriptor);
    streams[descriptor].device = file.device;
    streams[descriptor].inode = file.inode;
  }
  return descriptor;
}

std::FILE* note_redirection(std::FILE* stream) {
  if (stream == stdout || stream == stderr) note_redirection(fileno(stream));
  return stream;
}

}  // namespace

void start_watching_redirections() {
  if (owner != 0) return;
  owner = getpid();
  pthread_atfork(nullptr, nullptr, [] { owner = getpid(); });
  next_dup2.get();
  next_dup3.get();
  note_redirection(STDOUT_FILENO);
  note_redirection(STDERR_FILENO);
}

}  // namespace opencudart::preload

namespace preload = opencudart::preload;

bool opencudart_is_standard_stream(int descriptor) {
  preload::start_watching_redirections();  // Before glibc 2.34, libpthread takes the first turn, and ours is
                                           // late.
  const preload::Stream& stream = preload::streams[descriptor];
  return opencudart::FileId::of(descriptor).is({stream.device, stream.inode});
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
int dup2(int from, int to) noexcept { return preload::note_redirection(preload::next_dup2.get()(from, to)); }

int dup3(int from, int to, int flags) noexcept {
  return preload::note_redirection(preload::next_dup3.get()(from, to, flags));
}

std::FILE* freopen(const char* path, const char* mode, std::FILE* stream) {
  return preload::note_redirection(preload::next_freopen.get()(path, mode, stream));
}

std::FILE* freopen64(const char* path, const char* mode, std::FILE* stream) {
  return preload::note_redirection(preload::next_freopen64.get()(path, mode, stream));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
