// What the checkers keep for global memory, in pages that are made when they are first touched.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <thread>
#include <utility>

#include "base/arch/processor.hpp"
#include "cpu_driver/checkers/order/stream_order.hpp"
#include "cpu_driver/checkers/shadow/cell.hpp"

namespace opencudart::cpu::checkers {

// What threads have passed on through a flag, for those of any block.
struct Released {
  ActivityPtr task;  // Of the last release.
  bool has_several_tasks = false;
  Clock clock;
  Clock by_readers;  // A lock's holders that wrote nothing.
};

// Hold its lock for all but the atomic members.
class Page {
 public:
  static constexpr Address size = 1024;
  using Bytes = std::array<uint8_t, size>;

  void lock() {
    for (int tries = 0; is_locked_.exchange(true, std::memory_order_acquire); ++tries)
      tries < 256 ? arch::pause() : std::this_thread::yield();
  }
  void unlock() { is_locked_.store(false, std::memory_order_release); }

  // Until they differ, one cell stands for all.
  [[nodiscard]] bool is_uniform() const { return cells_ == nullptr; }
  [[nodiscard]] const Cell& peek(Address address) const {
    return cells_ ? (*cells_)[address % size / 4] : whole;
  }
  [[nodiscard]] Cell& cell(Address address) {
    if (!cells_) [[unlikely]]
      split();
    return (*cells_)[address % size / 4];
  }
  void make_uniform(const Cell& cell) {
    whole = cell;
    cells_.reset();
  }

  // A bit is set for each that has never been written. Both ranges lie within the page, and null stands for
  // zeros.
  void read_undefined(Address address, std::span<uint8_t> bits) const;
  void write_undefined(Address address, size_t length, const uint8_t* bits);

  Cell whole;
  std::unique_ptr<std::map<Address, Released>> released;
  std::atomic<bool> may_be_undefined = false;
  std::atomic<bool> is_retired = false;
  bool is_on_host = false;
  std::array<Actor, 2> noted_by{};  // The last task that read it, and that wrote it, if it is on the host.

 private:
  void split();

  std::atomic<bool> is_locked_ = false;
  std::unique_ptr<std::array<Cell, size / 4>> cells_;
  std::unique_ptr<Bytes> undefined_;  // Without these, all or none are.
};

[[nodiscard]] Page& page_at(Address address);
[[nodiscard]] Page* existing_page_at(Address address);

// Gives `visit` the part of the range in each page that exists.
void for_each_existing_page(Address begin, Address end,
                            const std::function<void(Page&, Address, Address)>& visit);

// For memory that has been freed, or is about to begin a new life.
void forget_range(Address begin, Address end);
void mark_undefined(Address begin, Address end);

// Pages that are made in the allocation at `begin` start with that write, until it is forgotten.
void note_birth(Address begin, const Record& write);

// A page that has been forgotten lasts until no task is running, since one that races with the free may hold
// it.
void free_retired_pages();

// For one thread and one task.
class PageCache {
 public:
  Page& operator[](Address address) {
    Entry& entry = entries_[address / Page::size % entries_.size()];
    if (entry.number != address / Page::size || entry.page->is_retired.load(std::memory_order_relaxed))
        [[unlikely]]
      entry = {address / Page::size, &page_at(address)};
    return *entry.page;
  }

 private:
  struct Entry {
    Address number = UINT64_MAX;
    Page* page = nullptr;
  };

  std::array<Entry, 509> entries_;
};

// Holds one page's lock at a time, for as long as the addresses stay in it.
class PageWalk {
 public:
  explicit PageWalk(PageCache& cache) : cache_(cache) {}
  PageWalk(const PageWalk&) = delete;
  PageWalk& operator=(const PageWalk&) = delete;
  ~PageWalk() {
    if (page_ != nullptr) page_->unlock();
  }

  // Whether it is another page than the last.
  bool move_to(Address address) {
    if (address / Page::size == number_) return false;
    if (page_ != nullptr) std::exchange(page_, nullptr)->unlock();
    page_ = &cache_[address];
    page_->lock();
    number_ = address / Page::size;
    return true;
  }
  [[nodiscard]] Page& page() const { return *page_; }
  [[nodiscard]] bool is_on_host() const { return page_ != nullptr && page_->is_on_host; }

 private:
  PageCache& cache_;
  Address number_ = UINT64_MAX;
  Page* page_ = nullptr;
};

}  // namespace opencudart::cpu::checkers
