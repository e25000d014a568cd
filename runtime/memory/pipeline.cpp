#include "runtime/memory/pipeline.hpp"

#include <emmintrin.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>
#include <utility>

#include "runtime/convert/copies.hpp"
#include "runtime/memory/host_pages.hpp"

namespace opencudart::runtime {

Pipeline::Pipeline(const Driver& cu, const Route& route, CUstream stream)
    : cu_{cu},
      route_{route},
      stream_{stream},
      chunk_bytes_{route.height == 1 ? usual_chunk : usual_chunk / route.width * route.width},
      chunks_{static_cast<int>((route.width * route.height + chunk_bytes_ - 1) / chunk_bytes_)} {}

Pipeline::~Pipeline() {
  for (const Transfer& transfer : transfers_) {
    if (transfer.done != nullptr) cu_.EventDestroy(transfer.done);
  }
}

// Offsets count the copy's own bytes, without the gaps between rows.
size_t Pipeline::offset_of(int chunk) const {
  return std::min(chunk * chunk_bytes_, route_.width * route_.height);
}

int Pipeline::slot_of(int chunk) const { return (ring_.next_slot + chunk) % slots; }

std::byte* Pipeline::staging_of(int chunk) const { return ring_.pages + slot_of(chunk) * chunk_bytes_; }

Status Pipeline::wait_for_turn() {
  for (Transfer& transfer : transfers_) {
    if (Status made = cu_.EventCreate(&transfer.done, CU_EVENT_DISABLE_TIMING); !made) return made;
  }
  CUevent turn = transfers_.front().done;
  const Status queued = cu_.EventRecord(turn, stream_);
  return queued ? cu_.EventSynchronize(turn) : queued;
}

Status Pipeline::run(const Crew& crew, Ring& ring) {
  ring_ = ring;
  ring.next_slot = slot_of(chunks_);
  allowed_ = route_.up ? slots : 0;
  crew.start(task_);

  // However this ends, even by the thread's cancellation, no worker may be left waiting.
  const auto release = [](Pipeline* pipeline) { pipeline->allow(abandoned); };
  const std::unique_ptr<Pipeline, decltype(release)> at_the_end{this};
  const Status copied = drive();
  if (!copied) cu_.StreamSynchronize(stream_);  // The ring must be still before its next use.
  return copied;
}

void Pipeline::work() {
  if (!route_.up && ++workers_ > Ring::most_draining_workers) return;
  for (int chunk = claimed_++; chunk < chunks_ && wait_until_allowed(chunk); chunk = claimed_++) {
    move_on_host(chunk);
    moved_[chunk % slots].store(chunk + 1, std::memory_order_release);
  }
}

bool Pipeline::wait_until_allowed(int chunk) const {
  // A transfer takes tens of microseconds, and waking from sleep as long again, so sleep only if the stream
  // stalls.
  constexpr int patience = 10'000;
  for (int spins = 0;; ++spins) {
    const int allowed = allowed_.load(std::memory_order_acquire);
    if (allowed > chunk || allowed == abandoned) return allowed != abandoned;
    spins < patience ? _mm_pause() : allowed_.wait(allowed);
  }
}

void Pipeline::move_on_host(int chunk) const {
  // Filling the ring through the caches is quicker, but the device is slow to read what is still in them.
  // That pays only where the workers get far ahead of it.
  const bool is_long = chunks_ > 2 * slots;
  std::byte* staged = staging_of(chunk);
  for (size_t at = offset_of(chunk), end = offset_of(chunk + 1); at < end;) {
    const size_t count = std::min(route_.width, end - at);
    std::byte* host = route_.host + at / route_.width * route_.host_pitch + at % route_.width;
    if (route_.up && is_long) {
      std::memcpy(staged, host, count);
    } else {
      route_.up ? stream_bytes(staged, host, count) : stream_bytes(host, staged, count);
    }
    staged += count;
    at += count;
  }
}

void Pipeline::allow(int chunks) {
  allowed_ = chunks;
  allowed_.notify_all();
}

Status Pipeline::send(int first, int end, Transfer& transfer) const {
  const size_t offset = offset_of(first);
  const size_t bytes = offset_of(end) - offset;
  Status sent = ok;
  if (route_.height == 1) {
    sent = route_.up ? cu_.MemcpyHtoDAsync(route_.device + offset, staging_of(first), bytes, stream_)
                     : cu_.MemcpyDtoHAsync(staging_of(first), route_.device + offset, bytes, stream_);
  } else {
    const CUdeviceptr row = route_.device + offset / route_.width * route_.device_pitch;
    const End device = End::memory(as_runtime<void*>(row), route_.device_pitch);
    const End staged = End::memory(staging_of(first), route_.width);
    const cudaExtent extent{route_.width, bytes / route_.width, 1};
    const CUDA_MEMCPY2D rows =
        flatten(route_.up ? *describe_copy(device, staged, extent, cudaMemcpyHostToDevice)
                          : *describe_copy(staged, device, extent, cudaMemcpyDeviceToHost));
    sent = cu_.Memcpy2DAsync(&rows, stream_);
  }
  transfer.end = end;
  return sent ? cu_.EventRecord(transfer.done, stream_) : sent;
}

Status Pipeline::drive() {
  // Each counts chunks from the start, and only grows.
  int moved = 0;   // By the workers.
  int sent = 0;    // To the driver.
  int landed = 0;  // By the device.
  int oldest = 0;
  int in_flight = 0;

  while (moved < chunks_ || landed < chunks_) {
    while (moved_[moved % slots].load(std::memory_order_acquire) == moved + 1) ++moved;

    const int ready = route_.up ? moved : std::min(chunks_, moved + slots);
    const int end = std::min({ready, sent + most_chunks_in_a_transfer, sent + slots - slot_of(sent)});
    if (end > sent && in_flight < most_transfers_in_flight) {
      Transfer& next = transfers_[(oldest + in_flight++) % most_transfers_in_flight];
      if (Status queued = send(std::exchange(sent, end), end, next); !queued) return queued;
    }

    const Status state = in_flight == 0 ? cudaErrorNotReady : Status{cu_.EventQuery(transfers_[oldest].done)};
    if (state) {
      landed = transfers_[oldest].end;
      oldest = (oldest + 1) % most_transfers_in_flight;
      --in_flight;
      allow(route_.up ? landed + slots : landed);
    } else if (state.code() != cudaErrorNotReady) {
      return state;
    } else if (in_flight == 0) {
      std::this_thread::yield();  // The workers are behind, perhaps for want of this core.
    }
  }
  return ok;
}

}  // namespace opencudart::runtime
