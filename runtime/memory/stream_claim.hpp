// Keeps a staged copy whole. It is one operation to the program but many to the driver, so another thread's
// work in the same stream must not land between its parts.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/arch/processor.hpp"
#include "runtime/memory/staging_ring.hpp"

namespace opencudart::runtime {

// Held by every call that may add work to a stream. It waits while a claim covers that stream.
class Submission {
 public:
  explicit Submission(cudaStream_t stream) : count_{count_for(stream)} {
    ++count_;
    if (claims != 0) [[unlikely]]
      wait_if_claimed(stream);
  }
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission() { count_.fetch_sub(1, std::memory_order_release); }

  static bool is_legacy(cudaStream_t stream) { return stream == nullptr || stream == cudaStreamLegacy; }

 private:
  friend class StreamClaim;

  struct alignas(arch::cache_line_size) Count : std::atomic<int> {};

  // Streams that share a count only make one another's copies go unstaged.
  static Count& count_for(cudaStream_t stream) {
    const uint64_t hash = reinterpret_cast<uintptr_t>(stream) * 0x9E3779B97F4A7C15 >> 57;
    return counts[is_legacy(stream) ? 0 : 1 + hash];
  }
  [[gnu::cold]] static void wait_if_claimed(cudaStream_t stream);

  static std::array<Count, 129> counts;
  static inline constinit std::atomic<uint32_t> claims = 0;

  Count& count_;
};

struct PublishedClaim;

// Made inside a Submission to `stream`. It is granted only for a stream with no work left, so whoever waits
// for it waits for the copy alone.
class StreamClaim {
 public:
  StreamClaim(const Driver& cu, cudaStream_t stream, size_t bytes, const RingLease& lease);
  StreamClaim(const StreamClaim&) = delete;
  StreamClaim& operator=(const StreamClaim&) = delete;
  ~StreamClaim();
  explicit operator bool() const { return granted_; }

 private:
  [[nodiscard]] bool others_have_left(size_t bytes) const;

  PublishedClaim& claim_;
  bool granted_ = false;
};

}  // namespace opencudart::runtime
