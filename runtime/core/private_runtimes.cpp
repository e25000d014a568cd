#include "runtime/core/private_runtimes.hpp"

#include <pthread.h>

#include <algorithm>
#include <new>
#include <vector>

#include "base/threads/published.hpp"
#include "runtime/core/last_error.hpp"

namespace opencudart::runtime {
namespace {

// By the files' numbers, with those that link the shared runtime first.
using ParkedStates = std::vector<CallerState>;

// A thread_local with a destructor could not serve calls from the program's own thread-local destructors.
class ParkedStatesKey {
 public:
  ParkedStatesKey() {
    const auto destroy = [](void* states) { delete static_cast<ParkedStates*>(states); };
    if (pthread_key_create(&key_, destroy) != 0) throw std::bad_alloc{};
  }
  ParkedStatesKey(const ParkedStatesKey&) = delete;
  ParkedStatesKey& operator=(const ParkedStatesKey&) = delete;
  ~ParkedStatesKey() { pthread_key_delete(key_); }

  [[nodiscard]] ParkedStates& of_this_thread() const {
    if (void* states = pthread_getspecific(key_)) return *static_cast<ParkedStates*>(states);
    auto states = std::make_unique<ParkedStates>();
    if (pthread_setspecific(key_, states.get()) != 0) throw std::bad_alloc{};
    return *states.release();
  }

 private:
  pthread_key_t key_{};
};

constinit Published<const ParkedStatesKey> parked_states;

[[gnu::noinline]] void exchange_states(CallerState& current, const PrivateRuntime& caller) noexcept try {
  ParkedStates& parked = parked_states.get(std::make_unique<ParkedStatesKey>).of_this_thread();
  parked.resize(std::max({parked.size(), current.runtime.number + 1, caller.number + 1}));
  parked[current.runtime.number] = current;
  current = parked[caller.number];
  if (current.runtime.load == caller.load) return;

  take_last_error();  // That of an unloaded file, which had this number.
  current = {.runtime = caller};
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): this call shares the last caller's state.
}

}  // namespace

void detail::switch_to_caller() noexcept {
  static constexpr PrivateRuntime shared;
  const PrivateRuntime* caller = take_caller.load(std::memory_order_relaxed)();
  if (caller == nullptr) caller = &shared;
  CallerState& current = this_thread().caller;
  if (current.runtime.load != caller->load) exchange_states(current, *caller);
}

}  // namespace opencudart::runtime
