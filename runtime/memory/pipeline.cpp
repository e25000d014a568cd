#include "runtime/memory/pipeline.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/convert/copies.hpp"

namespace opencudart::runtime {

// Workers need a share each of even the smallest copy. Threads that copy alone share the driver's lock, so
// they make few calls.
size_t Pipeline::chunk_size_for(const Route& route, bool has_workers) {
  constexpr size_t fewest_chunks = 16;
  constexpr size_t chunk_for_one_thread = size_t{1} << 20;
  const size_t wanted = has_workers ? std::min(usual_chunk, std::bit_floor(route.bytes() / fewest_chunks))
                                    : chunk_for_one_thread;
  return route.height == 1 ? wanted : std::max<size_t>(wanted / route.width, 1) * route.width;
}

Pipeline::Pipeline(const Driver& cu, const Route& route, CUstream stream, const CopyWorkers& workers,
                   Ring& ring)
    : cu_{cu},
      route_{route},
      stream_{stream},
      workers_{workers},
      chunk_bytes_{chunk_size_for(route, static_cast<bool>(workers))},
      chunks_{static_cast<int>((route.bytes() + chunk_bytes_ - 1) / chunk_bytes_)},
      slots_{static_cast<int>(std::min<size_t>(ring.bytes / chunk_bytes_, most_slots))},
      first_slot_{ring.pages} {
  if (chunks_ <= slots_ && ring.next_offset + route.bytes() <= ring.bytes) {
    first_slot_ += ring.next_offset;
  } else if (chunks_ > slots_) {
    starting_slot_ = static_cast<int>(ring.next_offset / chunk_bytes_ % slots_);
  }
  const size_t end = staging_of(chunks_ - 1) + chunk_bytes_ - ring.pages;
  ring.next_offset = end / arch::page_size() * arch::page_size() % ring.bytes;
}

Pipeline::~Pipeline() {
  for (const Transfer& transfer : transfers_) {
    if (transfer.done != nullptr) cu_.EventDestroy(transfer.done);
  }
}

// Offsets count the copy's own bytes, without the gaps between rows.
size_t Pipeline::offset_of(int chunk) const { return std::min(chunk * chunk_bytes_, route_.bytes()); }

int Pipeline::slot_of(int chunk) const { return (starting_slot_ + chunk) % slots_; }

std::byte* Pipeline::staging_of(int chunk) const { return first_slot_ + slot_of(chunk) * chunk_bytes_; }

HostRows Pipeline::rows_of(int chunk) const {
  const size_t offset = offset_of(chunk);
  const size_t bytes = offset_of(chunk + 1) - offset;
  if (route_.height == 1) return {route_.host + offset, bytes, bytes, 1};
  return {route_.host + offset / route_.width * route_.host_pitch, route_.host_pitch, route_.width,
          bytes / route_.width};
}

std::optional<Status> Pipeline::run() {
  // Filling the ring through the caches is quicker, but the device is slow to read what is still in them.
  // That pays only where the workers get far ahead of it.
  if (route_.up && workers_ && chunks_ > 2 * slots_) method_ = CopyMethod::cached;
  if (program_handles_faults()) method_ = CopyMethod::guarded;

  const auto start = CopyJob::Clock::now();
  const std::optional<Status> copied = [&] {
    CopyJob job{workers_, chunks_, [this](int chunk) { move_on_host(chunk); },
                route_.up ? CopyWorkers::most : most_draining_workers};
    return drive(job);
  }();
  elapsed_ = CopyJob::Clock::now() - start;
  if (!copied || !*copied) cu_.StreamSynchronize(stream_);  // The ring must be still before its next use.
  return copied;
}

// The median chunk stands for them all, since a thread that lost its core says nothing about copying.
double Pipeline::speed_up() const {
  auto durations = durations_;
  const int count = std::min(chunks_, slots_);
  std::nth_element(durations.begin(), durations.begin() + count / 2, durations.begin() + count);
  return std::chrono::duration<double>{durations[count / 2]} * chunks_ / elapsed_;
}

void Pipeline::move_on_host(int chunk) {
  const auto start = CopyJob::Clock::now();
  if (copy_host_rows(rows_of(chunk), staging_of(chunk), route_.up ? Direction::pack : Direction::unpack,
                     method_)) {
    durations_[chunk % slots_] = CopyJob::Clock::now() - start;
    moved_[chunk % slots_].store(chunk + 1, std::memory_order_release);
  } else {
    met_bad_page_ = true;
  }
}

Status Pipeline::send(int first, int end, Transfer& transfer) const {
  const size_t offset = offset_of(first);
  const size_t bytes = offset_of(end) - offset;
  Status sent =
      transfer.done != nullptr ? ok : Status{cu_.EventCreate(&transfer.done, CU_EVENT_DISABLE_TIMING)};
  if (!sent) return sent;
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

std::optional<Status> Pipeline::drive(CopyJob& job) {
  // Each counts chunks from the start, and only grows.
  int moved = 0;   // On the host.
  int sent = 0;    // To the driver.
  int landed = 0;  // By the device.
  int oldest = 0;
  int in_flight = 0;
  const int chunks_in_a_transfer =
      std::clamp(static_cast<int>(largest_transfer / chunk_bytes_), 1, slots_ / 4);
  auto last_progress = CopyJob::Clock::now();

  job.allow(route_.up ? slots_ : 0);
  while (moved < chunks_ || landed < chunks_) {
    if (met_bad_page_) return std::nullopt;
    const int steps_before = moved + sent + landed;
    while (moved_[moved % slots_].load(std::memory_order_acquire) == moved + 1) ++moved;

    const int ready = route_.up ? moved : std::min(chunks_, moved + slots_);
    const int end = std::min({ready, sent + chunks_in_a_transfer, sent + slots_ - slot_of(sent)});
    if (end > sent && in_flight < most_transfers_in_flight) {
      Transfer& next = transfers_[(oldest + in_flight++) % most_transfers_in_flight];
      if (Status queued = send(std::exchange(sent, end), end, next); !queued) return queued;
    }

    const Status state = in_flight == 0 ? cudaErrorNotReady : Status{cu_.EventQuery(transfers_[oldest].done)};
    if (state) {
      landed = transfers_[oldest].end;
      oldest = (oldest + 1) % most_transfers_in_flight;
      --in_flight;
      job.allow(route_.up ? landed + slots_ : landed);
    } else if (state.code() != cudaErrorNotReady) {
      return state;
    }

    if (moved + sent + landed != steps_before || job.help()) {
      last_progress = CopyJob::Clock::now();
    } else {
      CopyJob::pause(last_progress);
    }
  }
  return ok;
}

}  // namespace opencudart::runtime
