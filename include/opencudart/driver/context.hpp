// Contexts: primary, explicit and green; and the guard that makes one current.
#pragma once

#include "opencudart/driver/device.hpp"
#include "opencudart/driver/handle.hpp"

namespace opencudart::driver {

class ContextGuard;

struct MemoryInfo {
  std::size_t free_bytes;
  std::size_t total_bytes;
};

struct PriorityRange {
  int least;
  int greatest;  // The smaller number.
};

// How to share a device's multiprocessors out among green contexts.
struct Partition {
  unsigned parts = 1;
  unsigned multiprocessors = 0;  // In each part, at least: the driver rounds up.
  bool with_remainder = false;   // Adds a last part of those left over.
};

// Copies share the context, and so does every handle made in it. No call needs its context to be current, and
// none changes which one is.
class Context : public detail::Held {
 public:
  using Held::Held;

  // The context that the Runtime API uses too.
  static Result<Context> primary(Device device);

  // A context of one's own. The flags are CU_CTX_*.
  static Result<Context> create(Device device, unsigned flags = 0);

  // Contexts whose kernels run on separate multiprocessors. They share the primary context's memory.
  static Result<std::vector<Context>> green(Device device, const Partition& partition);

  // Takes over a context from cuCtxCreate.
  static Result<Context> adopt(CUcontext raw);

  // Retains a primary context. Any other stays its owner's, who must keep it alive.
  static Result<Context> borrow(CUcontext raw);

  // Borrows the calling thread's.
  static Result<Context> current();

  [[nodiscard]] CUcontext raw() const { return std::bit_cast<CUcontext>(raw_bits()); }
  [[nodiscard]] CUgreenCtx raw_green() const;  // Null unless green() made it.

  // Gives the context, or the hold on a primary one, up to the caller, on behalf of every copy.
  [[nodiscard]] CUcontext release() { return std::bit_cast<CUcontext>(give_up()); }

  // For Runtime API calls and libraries, which use the current context.
  Result<ContextGuard> make_current() const;

  Result<Device> device() const;
  Result<> synchronize() const;
  Result<MemoryInfo> memory_info() const;
  Result<PriorityRange> priority_range() const;

  // Fewer than the device has, in a green context.
  Result<unsigned> multiprocessors() const;

  Result<std::size_t> limit(CUlimit which) const;
  Result<> set_limit(CUlimit which, std::size_t value) const;
  Result<CUfunc_cache> cache_preference() const;
  Result<> set_cache_preference(CUfunc_cache preference) const;
  Result<> reset_persisting_cache() const;

  // Lets this context's kernels reach the peer's memory, or no longer. Asking twice is no error.
  Result<> enable_peer_access(const Context& peer) const;
  Result<> disable_peer_access(const Context& peer) const;

  bool operator==(const Context& other) const { return raw() == other.raw(); }

 private:
  using Held::context;
};

// Keeps a context current until the end of its scope, which must be on the thread that made it.
class ContextGuard {
 public:
  ContextGuard(ContextGuard&&) = default;
  ~ContextGuard();

 private:
  friend class Context;
  explicit ContextGuard(Context context) : context_{std::move(context)} {}

  Context context_;
};

}  // namespace opencudart::driver
