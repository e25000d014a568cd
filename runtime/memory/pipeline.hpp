// One staged copy in motion. It is cut into chunks, and each passes through the next slot of a pinned
// ring: going up, a core fills the slot and then the device drains it; going down, the other way about.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "base/arch/processor.hpp"
#include "runtime/memory/copy_workers.hpp"
#include "runtime/memory/host_rows.hpp"
#include "runtime/memory/staging_ring.hpp"

namespace opencudart::runtime {

struct Route {
  bool up;  // From the host to the device.
  std::byte* host;
  size_t host_pitch;
  CUdeviceptr device;
  size_t device_pitch;
  size_t width;
  size_t height;

  [[nodiscard]] size_t bytes() const { return width * height; }
};

class Pipeline {
 public:
  // A chunk of a pitched copy is whole rows, so a row must fit one.
  static bool can_carry(const Route& route) { return route.height == 1 || route.width <= usual_chunk; }

  Pipeline(const Driver& cu, const Route& route, CUstream stream, const CopyWorkers& workers, Ring& ring);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // Returns when the last byte has arrived. Nothing means that a page of the program's could not be reached,
  // and the copy is half made. Either way, the workers and the device have finished with it.
  std::optional<Status> run();

  // How many times as long one core would have taken over the finished copy.
  [[nodiscard]] double speed_up() const;

 private:
  // Neighbours travel together in one transfer.
  static constexpr size_t usual_chunk = size_t{256} << 10;
  static constexpr size_t largest_transfer = size_t{2} << 20;
  static constexpr int most_slots = 128;
  static constexpr int most_draining_workers = 8;
  static constexpr int most_transfers_in_flight = 4;

  struct Transfer {
    CUevent done = nullptr;
    int end = 0;  // One past its last chunk.
  };

  static size_t chunk_size_for(const Route& route, bool has_workers);

  [[nodiscard]] size_t offset_of(int chunk) const;
  [[nodiscard]] int slot_of(int chunk) const;
  [[nodiscard]] std::byte* staging_of(int chunk) const;

  [[nodiscard]] HostRows rows_of(int chunk) const;

  // On any thread.
  void move_on_host(int chunk);

  // On the calling thread.
  std::optional<Status> drive(CopyJob& job);
  Status send(int first, int end, Transfer& transfer) const;

  const Driver& cu_;
  const Route route_;
  CUstream stream_;
  const CopyWorkers& workers_;
  const size_t chunk_bytes_;
  const int chunks_;
  const int slots_;
  std::byte* first_slot_;
  int starting_slot_ = 0;
  std::array<Transfer, most_transfers_in_flight> transfers_;
  CopyMethod method_ = CopyMethod::streamed;
  CopyJob::Clock::duration elapsed_{};
  std::atomic<bool> met_bad_page_ = false;

  // For each slot: one past the last chunk that was moved through it on the host, and how long that took.
  alignas(arch::cache_line_size) std::array<std::atomic<int>, most_slots> moved_{};
  alignas(arch::cache_line_size) std::array<CopyJob::Clock::duration, most_slots> durations_{};
};

}  // namespace opencudart::runtime
