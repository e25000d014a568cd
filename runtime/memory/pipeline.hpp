// One staged copy in motion. It is cut into chunks, and each passes through the next slot of a pinned
// ring: going up, a core fills the slot and then the device drains it; going down, the other way about.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "base/arch/processor.hpp"
#include "runtime/core/process.hpp"
#include "runtime/memory/copy_workers.hpp"
#include "runtime/memory/host_rows.hpp"

namespace opencudart::runtime {

struct Route {
  bool up;  // From the host to the device.
  std::byte* host;
  size_t host_pitch;
  CUdeviceptr device;
  size_t device_pitch;
  size_t width;
  size_t height;
};

// The device writes at half its speed to lines that a core still has in its own cache. So the ring is well
// larger than those of the workers that drain it, and each copy starts where the last one ended.
struct Ring {
  static constexpr size_t bytes = size_t{32} << 20;
  static constexpr int most_draining_workers = 8;

  std::byte* pages = nullptr;
  int next_slot = 0;
};

class Pipeline {
 public:
  // A chunk of a pitched copy is whole rows, so a row must fit one.
  static bool can_carry(const Route& route) { return route.height == 1 || route.width <= usual_chunk; }

  Pipeline(const Driver& cu, const Route& route, CUstream stream);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // Waits for all that the copy must follow, the legacy stream's implicit waits included.
  Status wait_for_turn();

  // Returns when the last byte has arrived. Nothing means that a page of the program's could not be reached,
  // and the copy is half made. Either way, the workers and the device have finished with it.
  std::optional<Status> run(const CopyWorkers& workers, Ring& ring);

  // How many times as long one core would have taken over the finished copy.
  [[nodiscard]] double speed_up() const;

 private:
  // Small enough to give every worker a share of the smallest copy. Neighbours travel together in one
  // transfer.
  static constexpr size_t usual_chunk = size_t{256} << 10;
  static constexpr int slots = Ring::bytes / usual_chunk;
  static constexpr int most_chunks_in_a_transfer = 8;
  static constexpr int most_transfers_in_flight = 4;

  struct Transfer {
    CUevent done = nullptr;
    int end = 0;  // One past its last chunk.
  };

  [[nodiscard]] size_t offset_of(int chunk) const;
  [[nodiscard]] int slot_of(int chunk) const;
  [[nodiscard]] std::byte* staging_of(int chunk) const;

  [[nodiscard]] HostRows rows_of(int chunk) const;

  // On any thread.
  void move_on_host(int chunk);

  // On the calling thread.
  std::optional<Status> drive(const CopyJob& job);
  Status send(int first, int end, Transfer& transfer) const;

  const Driver& cu_;
  const Route route_;
  CUstream stream_;
  const size_t chunk_bytes_;
  const int chunks_;
  Ring ring_;  // As it was at the start.
  std::array<Transfer, most_transfers_in_flight> transfers_;
  CopyMethod method_ = CopyMethod::streamed;
  CopyJob::Clock::duration elapsed_{};
  std::atomic<bool> met_bad_page_ = false;

  // For each slot: one past the last chunk that was moved through it on the host, and how long that took.
  alignas(arch::cache_line_size) std::array<std::atomic<int>, slots> moved_{};
  alignas(arch::cache_line_size) std::array<CopyJob::Clock::duration, slots> durations_{};
};

}  // namespace opencudart::runtime
