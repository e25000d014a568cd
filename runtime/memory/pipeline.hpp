// One staged copy in motion. It is cut into chunks, and each passes through the next slot of a pinned
// ring: going up, a worker fills the slot and then the device drains it; going down, the other way about.
#pragma once

#include <array>
#include <atomic>
#include <functional>

#include "runtime/core/process.hpp"
#include "runtime/memory/crew.hpp"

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

  // Returns when the last byte has arrived. The workers are then finishing, so the crew must go before this
  // does.
  Status run(const Crew& crew, Ring& ring);

 private:
  // Small enough to give every worker a share of the smallest copy. Neighbours travel together in one
  // transfer.
  static constexpr size_t usual_chunk = size_t{256} << 10;
  static constexpr int slots = Ring::bytes / usual_chunk;
  static constexpr int most_chunks_in_a_transfer = 8;
  static constexpr int most_transfers_in_flight = 4;
  static constexpr int abandoned = -1;

  struct Transfer {
    CUevent done = nullptr;
    int end = 0;  // One past its last chunk.
  };

  [[nodiscard]] size_t offset_of(int chunk) const;
  [[nodiscard]] int slot_of(int chunk) const;
  [[nodiscard]] std::byte* staging_of(int chunk) const;

  // The workers' side.
  void work();
  [[nodiscard]] bool wait_until_allowed(int chunk) const;
  void move_on_host(int chunk) const;

  // The calling thread's side.
  Status drive();
  Status send(int first, int end, Transfer& transfer) const;
  void allow(int chunks);

  const Driver& cu_;
  const Route route_;
  CUstream stream_;
  const size_t chunk_bytes_;
  const int chunks_;
  Ring ring_;  // As it was at the start.
  std::array<Transfer, most_transfers_in_flight> transfers_;
  const std::function<void()> task_ = [this] { work(); };

  // Each is written by one side and polled by the other, hence a cache line each.
  alignas(64) std::atomic<int> claimed_ = 0;
  std::atomic<int> workers_ = 0;
  alignas(64) std::atomic<int> allowed_ = 0;                 // Workers may touch the chunks before this one.
  alignas(64) std::array<std::atomic<int>, slots> moved_{};  // For each slot, one past the last chunk moved.
};

}  // namespace opencudart::runtime
