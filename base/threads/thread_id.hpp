// The kernel's id of the calling thread.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace opencudart {

// glibc 2.28 has no gettid.
inline pid_t kernel_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

}  // namespace opencudart
