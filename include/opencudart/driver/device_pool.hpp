// Spreads work over several devices.
#pragma once

#include <span>

#include "opencudart/driver/stream.hpp"

namespace opencudart::driver {

class DevicePool {
 public:
  struct Member {
    Context context;
    Stream stream;
  };

  // A run of items, and the member that is to do it.
  struct Share {
    std::size_t first;
    std::size_t count;
    std::size_t member;  // Its place in members(), by which to find what was prepared for it.
    const Context& context;
    const Stream& stream;
  };

  // A member for each device's primary context, or for each of the given contexts.
  static Result<DevicePool> create();
  static Result<DevicePool> create(std::span<const Context> contexts);

  [[nodiscard]] std::span<const Member> members() const { return members_; }

  // Calls `work(share)` until all `count` items are done, on a thread for each member, whose context is
  // current there. A member takes the next `share_size` items when its stream has finished the last, so a
  // faster device does more. The first error that `work` returns or throws stops the rest, and is the result.
  Result<> spread(std::size_t count, std::size_t share_size, detail::Callable<const Share&> work) const;

 private:
  DevicePool() = default;

  std::vector<Member> members_;
};

}  // namespace opencudart::driver
