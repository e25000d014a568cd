#include "base/files/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>

#include "base/files/standard_streams.hpp"

namespace opencudart {
namespace {

// The lowest free number may be that of a closed stdout, and is the next that the program would be given.
int high_duplicate(int descriptor) {
  constexpr rlim_t usual_limit = 1024;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const int high = static_cast<int>(std::min(limit.rlim_cur, usual_limit) * 7 / 8);
  const int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, std::max(high, STDERR_FILENO + 1));
  return duplicate >= 0 ? duplicate : fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int open_high(const std::string& path, int flags) {
  const int low = open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666);
  if (low < 0) return -1;
  flock(low, LOCK_SH);  // Tells another `opencudart run` not to empty it.
  const int high = high_duplicate(low);
  close(low);
  return high;
}

std::string absolute(const std::string& path) {
  if (path.starts_with('/')) return path;
  const std::unique_ptr<char, decltype(&std::free)> folder{getcwd(nullptr, 0), std::free};
  return folder ? folder.get() + ('/' + path) : path;
}

}  // namespace

int standard_descriptor_of(FileId file) {
  for (const int descriptor : {STDERR_FILENO, STDOUT_FILENO}) {
    if (file.is(FileId::of(descriptor))) return descriptor;
  }
  return -1;
}

OutputFile::OutputFile(const std::string& path, int flags) : path_{absolute(path)}, flags_{flags} {
  // Opened anew, the file behind `>log` would have two offsets, and each writer would overwrite the other.
  const int stream = standard_descriptor_of(FileId::of(path_.c_str()));
  if (stream < 0) {
    descriptor_ = open_high(path_, flags | O_CREAT);
  } else if (is_standard_stream(stream)) {
    descriptor_ = high_duplicate(stream);
  } else {
    errno = EBADF;
  }
  open_error_ = descriptor_ < 0 ? errno : 0;
  file_ = FileId::of(descriptor_);
}

OutputFile::~OutputFile() {
  if (file_.is(FileId::of(descriptor_))) close(descriptor_);
}

int OutputFile::descriptor() {
  if (standard_stream_ >= 0) {
    if (is_standard_stream(standard_stream_)) return standard_stream_;
    errno = EBADF;
    return -1;
  }
  int known = descriptor_;
  if (file_.is(FileId::of(known))) return known;

  // The old number is the program's now, and not ours to close.
  const int fresh = reopen();
  if (fresh < 0 || descriptor_.compare_exchange_strong(known, fresh)) return fresh;
  if (fresh != known) close(fresh);
  return known;
}

int OutputFile::reopen() const {
  // A name such as /dev/fd/3 may lead to one of the program's files by now.
  if (!file_.is(FileId::of(path_.c_str()))) {
    errno = open_error_ != 0 ? open_error_ : EBADF;
    return -1;
  }
  const int fresh = open_high(path_, flags_ | O_NONBLOCK);  // A named pipe's reader may have left.
  if (fresh >= 0) fcntl(fresh, F_SETFL, flags_);
  return fresh;
}

bool OutputFile::write(std::string_view text) {
  const int file = descriptor();
  while (file >= 0 && !text.empty()) {
    const ssize_t written = ::write(file, text.data(), text.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) break;
    text.remove_prefix(written);
  }
  return text.empty();
}

}  // namespace opencudart
