// Entries of any size, from one producer to one consumer.
#pragma once

#include <atomic>
#include <memory>

#include "base/arch/processor.hpp"
#include "driver_layer/queue/known_call.hpp"

namespace opencudart::queue {

// Positions count bytes, and never wrap. An entry that would straddle the buffer's end follows a filler.
class Ring {
 public:
  using Position = uint64_t;
  static constexpr size_t capacity = size_t{1} << 20;

  [[nodiscard]] Position head() const { return head_.load(); }
  [[nodiscard]] Position tail() const { return tail_.load(std::memory_order_acquire); }
  [[nodiscard]] bool is_empty() const { return tail() == head(); }

  // For the producer. Null if there is no room.
  Entry* reserve(const KnownCall& call, Grid grid) {
    const auto size = static_cast<uint32_t>(sizeof(Entry) *
                                            (1 + (call.argument_bytes + sizeof(Entry) - 1) / sizeof(Entry)));
    const auto until_end = static_cast<uint32_t>(capacity - reserved_ % capacity);
    const uint32_t filler = size > until_end ? until_end : 0;
    const auto fits = [&] { return reserved_ + filler + size <= tail_seen_ + capacity; };
    if (!fits()) tail_seen_ = tail();
    if (!fits()) return nullptr;
    if (filler != 0) at(reserved_) = {nullptr, {}, filler};
    Entry& entry = at(reserved_ + filler) = {&call, grid, size};
    reserved_ += filler + size;
    return &entry;
  }

  // Sequentially consistent, so that the producer sees a consumer that fell asleep without seeing this.
  void publish() { head_.store(reserved_); }

  // For the consumer. Moves the position past the entry.
  const Entry& read(Position& position) {
    if (at(position).call == nullptr) position += at(position).size;
    const Entry& entry = at(position);
    position += entry.size;
    return entry;
  }

  void release(Position up_to) { tail_.store(up_to, std::memory_order_release); }

 private:
  Entry& at(Position position) { return (*entries_)[position % capacity / sizeof(Entry)]; }

  using Entries = std::array<Entry, capacity / sizeof(Entry)>;

  std::unique_ptr<Entries> entries_ = std::make_unique_for_overwrite<Entries>();
  alignas(arch::cache_line_size) Position reserved_ = 0;
  Position tail_seen_ = 0;
  alignas(arch::cache_line_size) std::atomic<Position> head_ = 0;
  alignas(arch::cache_line_size) std::atomic<Position> tail_ = 0;
};

}  // namespace opencudart::queue
