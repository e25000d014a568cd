#include "runtime/memory/stream_claim.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "base/arch/processor.hpp"
#include "base/threads/thread_id.hpp"

namespace opencudart::runtime {
namespace {

// Long enough for a launch to return. A call that takes longer is waiting, and the driver can make the copy.
constexpr std::chrono::microseconds patience_for_others{50};

constinit std::atomic<cudaStream_t> claimed_stream = nullptr;
constinit std::atomic<bool> claimed_stream_blocks = false;
constinit std::atomic<pid_t> claiming_process = 0;
constinit std::atomic<pid_t> claiming_thread = 0;

// Whether its work is ordered with the legacy stream's. To ask a captured stream its flags would break the
// capture.
bool blocks(const Driver& cu, cudaStream_t stream) {
  auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
  unsigned flags = 0;
  return cu.StreamIsCapturing(stream, &capture) == CUDA_SUCCESS && capture == CU_STREAM_CAPTURE_STATUS_NONE &&
         cu.StreamGetFlags(stream, &flags) == CUDA_SUCCESS && (flags & CU_STREAM_NON_BLOCKING) == 0;
}

}  // namespace

constinit std::array<Submission::Count, 33> Submission::counts{};

void Submission::wait_if_claimed(cudaStream_t stream) {
  const auto is_covered = [&] {
    // A signal handler may have interrupted the copy, or a fork may have left it behind.
    if (claiming_thread == kernel_thread_id() || claiming_process != getpid()) return false;
    cudaStream_t claimed = claimed_stream;
    if (is_legacy(stream)) return is_legacy(claimed) || claimed_stream_blocks;
    if (!is_legacy(claimed)) return stream == claimed && stream != cudaStreamPerThread;
    return stream == cudaStreamPerThread || blocks(process().driver.legacy, stream);
  };
  for (uint32_t claim = 0; (claim = claims) % 2 != 0 && is_covered(); ++count_) {
    --count_;
    claims.wait(claim);
  }
}

StreamClaim::StreamClaim(const Driver& cu, cudaStream_t stream) {
  claimed_stream = stream;
  claimed_stream_blocks = Submission::is_legacy(stream) || blocks(cu, stream);
  claiming_process = getpid();
  claiming_thread = kernel_thread_id();
  ++Submission::claims;
  granted_ = others_have_left(stream) && cu.StreamQuery(stream) == CUDA_SUCCESS;
}

StreamClaim::~StreamClaim() {
  ++Submission::claims;
  Submission::claims.notify_all();
}

// A call that begins from now on sees the claim, so each count need be seen without others only once.
bool StreamClaim::others_have_left(cudaStream_t stream) {
  const auto deadline = std::chrono::steady_clock::now() + patience_for_others;
  const Submission::Count& own = Submission::count_for(stream);
  return std::ranges::all_of(Submission::counts, [&](const Submission::Count& count) {
    const bool is_legacy_count = &count == &Submission::count_for(nullptr);
    if (&count != &own && !Submission::is_legacy(stream) && !(is_legacy_count && claimed_stream_blocks))
      return true;
    while (count > (&count == &own ? 1 : 0)) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      arch::pause();
    }
    return true;
  });
}

}  // namespace opencudart::runtime
