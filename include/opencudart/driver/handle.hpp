// What all handles have in common: they own, move, and keep alive whatever they were made from.
#pragma once

#include <bit>
#include <cstdint>

#include "opencudart/driver/result.hpp"

namespace opencudart::driver {

class Context;

namespace detail {

// The library's record of one of the driver's objects, which is released with the last hold on it.
struct Resource;
using Hold = std::shared_ptr<Resource>;

// How a resource is released.
enum class Kind {
  borrowed,
  primary_context,
  context,
  green_context,
  stream,
  event,
  device_memory,
  pinned_memory,
  registered_memory,
  pool_memory,
  ipc_memory,
  memory_pool,
  physical_memory,
  address_range,
  mapping,
  array,
  mipmap,
  texture,
  surface,
  loaded_module,
  library,
  linker,
  graph,
  graph_exec,
  external_memory,
  external_semaphore,
  graphics_resource,
  graphics_mapping,
  profiler_range,
};

Result<Hold> wrap(const Context& context, Kind kind, std::uint64_t raw);

class Held;

// One argument of a launch. `owner` is null for a plain value.
struct Argument {
  const void* value;
  std::size_t size;
  const Held* owner = nullptr;
};

class Held {
 public:
  Held() = default;
  explicit Held(Hold hold);

  // False if default-constructed, moved from or released. Calls on such a handle return an error.
  explicit operator bool() const { return hold_ != nullptr; }

  [[nodiscard]] Context context() const;

  friend const Hold& hold_of(const Held& held) { return held.hold_; }

  // Whether both are in one life of one context, so that what is found out about either holds for the other.
  friend bool are_together(const Held& one, const Held& other) {
    return one.hold_ && other.hold_ && one.context_id_ == other.context_id_;
  }

 protected:
  [[nodiscard]] std::uint64_t raw_bits() const { return hold_ ? raw_ : 0; }
  [[nodiscard]] Argument raw_as_argument() const { return {&raw_, sizeof raw_, this}; }
  std::uint64_t give_up();

 private:
  Hold hold_;
  std::uint64_t raw_ = 0;  // These two are copies of the record's, which a launch has no time to visit.
  unsigned long long context_id_ = 0;
};

struct MoveOnly {
  MoveOnly() = default;
  MoveOnly(MoveOnly&&) = default;
  MoveOnly& operator=(MoveOnly&&) = default;
};

}  // namespace detail

// The base of a class that owns one object of the driver's.
template <typename Self, typename Raw, detail::Kind kind>
class Handle : public detail::Held, detail::MoveOnly {
 public:
  using Held::Held;

  // Takes over an object that was made in `context`, by the Driver API or the Runtime API.
  static Result<Self> adopt(const Context& context, Raw raw) { return wrap(context, kind, raw); }

  // Uses an object that stays its owner's, who must keep it alive.
  static Result<Self> borrow(const Context& context, Raw raw) {
    return wrap(context, detail::Kind::borrowed, raw);
  }

  [[nodiscard]] Raw raw() const { return std::bit_cast<Raw>(raw_bits()); }

  // Gives the object up to the caller, and leaves the handle empty. The caller must from then on keep alive
  // what the handle did: the context, a texture's array, a graph's kernels and buffers.
  [[nodiscard]] Raw release() { return std::bit_cast<Raw>(give_up()); }

 private:
  friend Self;
  Handle() = default;

  static Result<Self> wrap(const Context& context, detail::Kind released_as, Raw raw) {
    return detail::typed<Self>(detail::wrap(context, released_as, std::bit_cast<std::uint64_t>(raw)));
  }
};

}  // namespace opencudart::driver
