#include "opencudart/driver/device_pool.hpp"

#include <algorithm>
#include <thread>

#include "driver_layer/cpp/core/resource.hpp"

namespace opencudart::driver {

using namespace detail;

Result<DevicePool> DevicePool::create() {
  return attempt([] {
    std::vector<Context> contexts;
    for (const Device device : *Device::all()) contexts.push_back(*Context::primary(device));
    return *create(contexts);
  });
}

Result<DevicePool> DevicePool::create(std::span<const Context> contexts) {
  return attempt([&] {
    require(!contexts.empty(), "a pool needs at least one context");
    DevicePool pool;
    for (const Context& context : contexts) pool.members_.push_back({context, *Stream::create(context)});
    return pool;
  });
}

Result<> DevicePool::spread(std::size_t count, std::size_t share_size, Callable<const Share&> work) const {
  return attempt([&] {
    if (members_.empty()) refuse_empty();
    require(share_size > 0, "a share must have at least one item");
    const std::size_t shares = count / share_size + (count % share_size != 0 ? 1 : 0);
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;

    const auto serve = [&](std::size_t index) {
      const auto& [context, stream] = members_[index];
      try {
        const Current current{use(context)};
        for (std::size_t share = next++; share < shares && !failed; share = next++) {
          const std::size_t first = share * share_size;
          work({first, std::min(share_size, count - first), index, context, stream}).value();
          stream.synchronize().value();
        }
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
        static_cast<void>(stream.synchronize());  // What was queued may use the caller's memory.
      }
    };

    std::vector<std::jthread> threads;
    threads.reserve(members_.size());
    for (std::size_t index = 0; index < members_.size(); ++index) threads.emplace_back(serve, index);
    threads.clear();
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace opencudart::driver
