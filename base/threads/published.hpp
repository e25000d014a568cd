// Process state that is made at first use and never destroyed.
#pragma once

#include <atomic>
#include <memory>

namespace opencudart {

// Unlike a function-local static, this holds no lock while the value is made: threads race, and all but one
// discard theirs. So making it may call dlopen, a plugin's constructor may ask for it under the loader's
// lock, and a fork cannot strand it half made. It needs no constructor to have run, and no destructor runs.
template <typename T>
class Published {
 public:
  [[nodiscard]] T* if_made() const { return value_.load(std::memory_order_acquire); }

  // Offers a value, and returns the one that won.
  T& publish(std::unique_ptr<T> made) {
    T* winner = nullptr;
    if (value_.compare_exchange_strong(winner, made.get(), std::memory_order_acq_rel)) return *made.release();
    return *winner;
  }

  template <typename Make>
  T& get(Make make) {
    T* value = if_made();
    return value != nullptr ? *value : publish(make());
  }

 private:
  std::atomic<T*> value_ = nullptr;
};

}  // namespace opencudart
