#include "runtime/memory/stream_claim.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "base/arch/processor.hpp"
#include "base/threads/thread_id.hpp"

namespace opencudart::runtime {

// What a StreamClaim shows to other threads.
struct alignas(arch::cache_line_size) PublishedClaim {
  std::atomic<uint32_t> changes = 0;  // Odd while it stands.
  std::atomic<cudaStream_t> stream = nullptr;
  std::atomic<bool> stream_blocks = false;
  std::atomic<pid_t> process = 0;
  std::atomic<pid_t> thread = 0;
};

namespace {

// Long enough for a launch to return, or for another copy to make its claim, and a small part of what the
// copy stands to gain. A call that takes longer is waiting, and the driver can make the copy.
std::chrono::microseconds patience_for_others(size_t bytes) {
  return std::chrono::microseconds{std::clamp<size_t>(bytes >> 16, 50, 1000)};
}

constinit std::array<PublishedClaim, RingLease::most> published_claims{};

// Whether its work is ordered with the legacy stream's. To ask a captured stream its flags would break the
// capture.
bool blocks(const Driver& cu, cudaStream_t stream) {
  auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
  unsigned flags = 0;
  return cu.StreamIsCapturing(stream, &capture) == CUDA_SUCCESS && capture == CU_STREAM_CAPTURE_STATUS_NONE &&
         cu.StreamGetFlags(stream, &flags) == CUDA_SUCCESS && (flags & CU_STREAM_NON_BLOCKING) == 0;
}

// Whether the calling thread's work in that stream could land between the parts of another thread's copy.
bool covers(const PublishedClaim& claim, cudaStream_t stream) {
  // A signal handler may have interrupted the copy, or a fork may have left it behind.
  if (claim.thread == kernel_thread_id() || claim.process != getpid()) return false;
  cudaStream_t claimed = claim.stream;
  if (Submission::is_legacy(stream)) return claim.stream_blocks;
  if (!Submission::is_legacy(claimed)) return stream == claimed && stream != cudaStreamPerThread;
  return stream == cudaStreamPerThread || blocks(process().driver.legacy, stream);
}

}  // namespace

constinit std::array<Submission::Count, 129> Submission::counts{};

void Submission::wait_if_claimed(cudaStream_t stream) {
  for (size_t index = 0; index < published_claims.size();) {
    const PublishedClaim& claim = published_claims[index++];
    if (const uint32_t seen = claim.changes; seen % 2 != 0 && covers(claim, stream)) {
      --count_for(stream);
      claim.changes.wait(seen);
      ++count_for(stream);
      index = 0;
    }
  }
}

// The claim takes the place of the Submission's count, which would keep other streams' copies from theirs.
StreamClaim::StreamClaim(const Driver& cu, cudaStream_t stream, size_t bytes, const RingLease& lease)
    : claim_{published_claims[lease.number()]} {
  claim_.stream = stream;
  claim_.stream_blocks = Submission::is_legacy(stream) || blocks(cu, stream);
  claim_.process = getpid();
  claim_.thread = kernel_thread_id();
  ++claim_.changes;
  ++Submission::claims;
  --Submission::count_for(stream);
  const auto is_rival = [&](const PublishedClaim& other) {
    return other.changes % 2 != 0 && covers(other, stream);
  };
  granted_ = others_have_left(bytes) && std::ranges::none_of(published_claims, is_rival) &&
             cu.StreamQuery(stream) == CUDA_SUCCESS;
}

StreamClaim::~StreamClaim() {
  cudaStream_t stream = claim_.stream;
  ++Submission::count_for(stream);
  --Submission::claims;
  ++claim_.changes;
  claim_.changes.notify_all();
  if (Submission::claims != 0) Submission::wait_if_claimed(stream);  // The driver may yet make the copy.
}

// A call that begins from now on sees the claim, so each count need be seen at zero only once.
bool StreamClaim::others_have_left(size_t bytes) const {
  const auto deadline = std::chrono::steady_clock::now() + patience_for_others(bytes);
  const auto empties = [&](const Submission::Count& count) {
    while (count > 0) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      arch::pause();
    }
    return true;
  };
  if (Submission::is_legacy(claim_.stream)) return std::ranges::all_of(Submission::counts, empties);
  return empties(Submission::count_for(claim_.stream)) &&
         (!claim_.stream_blocks || empties(Submission::count_for(nullptr)));
}

}  // namespace opencudart::runtime
