// The record behind every handle: which context an object is in, what it needs, and when it may be used.
#pragma once

#include <set>

#include "driver_layer/cpp/core/calls.hpp"
#include "opencudart/driver/launch.hpp"

namespace opencudart::driver::detail {

// One life of a context. A reset keeps a primary context's address but not its id, and frees all that was in
// it. A handle from an earlier life may by now name someone else's object, so it must never reach the driver.
struct Place {
  CUcontext context = nullptr;  // Null for a library, which is in none.
  CUcontext anchor = nullptr;   // Whose id that is: for a green context, the primary one's.
  unsigned long long id = 0;
  CUdevice device = 0;
};

struct Resource {
  Kind kind = Kind::borrowed;
  std::uint64_t raw = 0;
  std::size_t bytes = 0;  // For the kinds whose size the driver needs, or does not tell.
  Place place{};
  Hold context{};  // Null in a context's own record.
  std::vector<Hold> parents{};
  std::shared_ptr<void> state{};  // Whatever else its kind keeps.
  bool belongs_to_graph = false;  // Pool memory whose allocation was captured.
  Resource* next_postponed = nullptr;

  template <typename Raw>
  [[nodiscard]] Raw as() const {
    return std::bit_cast<Raw>(raw);
  }

  template <typename State>
  [[nodiscard]] State& state_as() const {
    return *static_cast<State*>(state.get());
  }
};

struct ContextState {
  CUgreenCtx green = nullptr;
  std::atomic<int> profiler_ranges = 0;
};

Hold hold(Resource resource);

// A record for a new object, in the context of `origin`, which it keeps alive.
Hold hold_beside(const Held& origin, Kind kind, std::uint64_t raw, std::size_t bytes);

template <typename Raw>
Hold own(const Held& origin, Kind kind, Raw raw, std::size_t bytes = 0) {
  return hold_beside(origin, kind, std::bit_cast<std::uint64_t>(raw), bytes);
}

// What a thread is doing inside Graph::capture.
struct Capture {
  std::set<Hold> used;
  Resource* dropped = nullptr;  // A list. Releasing them now could spoil the capture.
};

// The id of the context that the thread's last launch found current: a guess, to be checked.
extern constinit thread_local std::optional<unsigned long long> likely_current;

// CUDA_SUCCESS if that life of the context goes on.
inline CUresult health_of(const Place& place) {
  if (place.anchor == nullptr) return CUDA_SUCCESS;
  unsigned long long id = 0;
  const CUresult result = CU(CtxGetId).unchecked(place.anchor, &id);
  return result == CUDA_SUCCESS && id != place.id ? CUDA_ERROR_CONTEXT_IS_DESTROYED : result;
}

[[noreturn, gnu::cold]] void refuse_empty();
[[noreturn, gnu::cold]] void refuse_unhealthy(CUresult health);
void note_captured(const Hold& hold);

// The way to a handle's record: throws unless it can be given to the driver. `checked` is another that has
// just passed, which saves asking about the same context twice.
inline const Resource& use(const Hold& hold, const Resource* checked = nullptr) {
  if (!hold) refuse_empty();
  if (checked == nullptr || checked->place.id != hold->place.id) {
    if (const CUresult health = health_of(hold->place); health != CUDA_SUCCESS) refuse_unhealthy(health);
  }
  if (capture_in_progress != nullptr) note_captured(hold);
  return *hold;
}

inline const Resource& use(const Held& held, const Resource* checked = nullptr) {
  return use(hold_of(held), checked);
}

// Makes a context current for a scope, unless it is null or current already.
class Current {
 public:
  explicit Current(CUcontext context) {
    if (context == nullptr || output(CU(CtxGetCurrent)) == context) return;
    CU(CtxPushCurrent)(context);
    pop_ = CU(CtxPopCurrent).unchecked;
  }
  explicit Current(const Resource& resource) : Current{resource.place.context} {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

  ~Current() {
    CUcontext popped = nullptr;
    if (pop_ != nullptr) pop_(&popped);
  }

 private:
  PFN_cuCtxPopCurrent_v4000 pop_ = nullptr;
};

// The shape of most calls: `body(record)` runs with the handle's context current.
template <typename Body>
auto inside(const Held& held, const Body& body) {
  return attempt([&] {
    const Resource& it = use(held);
    const Current current{it};
    return body(it);
  });
}

// Where work on `subject` goes: to the stream if there is one, or else to its context's default stream.
class Queue {
 public:
  Queue(StreamRef stream, const Resource& subject);

  [[nodiscard]] CUstream raw() const { return stream_ != nullptr ? stream_->as<CUstream>() : nullptr; }

  // With no stream, work is to follow all that came before, in the context of `other` too, and be complete
  // on return.
  void follow(const Resource& other) const;
  void finish() const;

 private:
  const Resource* stream_;
  CUcontext context_;
  Current current_;
};

}  // namespace opencudart::driver::detail
