// Keeps a file of ours that reaches `ulimit -f` from ending the program.
#pragma once

namespace opencudart::diagnostics {

// While this lives, a write of the thread's that passes the limit only fails, and raises no SIGXFSZ. With no
// limit it makes no system call.
class SizeLimitMuted {
 public:
  SizeLimitMuted();
  SizeLimitMuted(const SizeLimitMuted&) = delete;
  SizeLimitMuted& operator=(const SizeLimitMuted&) = delete;
  ~SizeLimitMuted();

 private:
  bool has_blocked_ = false;
};

}  // namespace opencudart::diagnostics
