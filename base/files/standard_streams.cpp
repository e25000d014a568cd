#include "base/files/standard_streams.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/files/file_id.hpp"
#include "base/files/preload.hpp"

namespace opencudart {
namespace {

constinit std::array<FileId, 3> streams_at_load;

// Ahead of the program's constructors, in a static link.
[[gnu::constructor(101)]] void note_standard_streams() {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO})
    streams_at_load[descriptor] = FileId::of(descriptor);
}

// Of two descriptors of one file. Duplicates share their status flags, and a regular file, which can be
// opened twice, ignores O_NONBLOCK. (Containers refuse kcmp, which would answer directly.)
bool are_duplicates(int first, int second) {
  const int flags = fcntl(first, F_GETFL);
  struct stat status{};
  if (fcntl(second, F_GETFL) != flags || fstat(first, &status) != 0) return false;
  if (!S_ISREG(status.st_mode)) return true;
  fcntl(first, F_SETFL, flags ^ O_NONBLOCK);
  const bool shared = fcntl(second, F_GETFL) != flags;
  fcntl(first, F_SETFL, flags);
  return shared;
}

// dup2 leaves this sign of a redirection, and opening a file does not.
bool has_twin(int descriptor, FileId file) {
  constexpr int descriptors_searched = 64;
  for (int other = 0; other < descriptors_searched; ++other) {
    if (other != descriptor && file.is(FileId::of(other)) && are_duplicates(descriptor, other)) return true;
  }
  return false;
}

}  // namespace

bool is_standard_stream(int descriptor) {
  if (opencudart_is_standard_stream != nullptr) return opencudart_is_standard_stream(descriptor);
  const FileId file = FileId::of(descriptor);
  return file.is(streams_at_load[descriptor]) || (file.exists() && has_twin(descriptor, file));
}

}  // namespace opencudart
