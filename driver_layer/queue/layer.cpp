// All functions but a few typed ones are reached through one forwarder, which needs to know no parameters. So
// a function that is newer than we are keeps its order too.
#include "driver_layer/queue/layer.hpp"

#include <algorithm>

#include "base/arch/any_call.hpp"
#include "base/settings/cuda_names.hpp"
#include "base/threads/fork_safe_locks.hpp"
#include "driver_layer/queue/process.hpp"
#include "driver_layer/queue/typed_functions.hpp"

namespace opencudart::queue {
namespace {

enum class Lock { forwarded, count };

struct Forwarded {
  void* target;
  Order order;
  std::array<char, 64> name;
};

constexpr size_t thunk_count = 2048;
constinit std::array<Forwarded, thunk_count> forwarded{};
constinit size_t forwarded_count = 0;

void* stand_before_function(const char* name, void* address);

}  // namespace

extern "C" {
[[gnu::used]] constinit thread_local size_t queue_thunk_number [[gnu::tls_model("initial-exec")]] = 0;
[[gnu::visibility("hidden")]] extern char queue_thunks[];
}

namespace {

template <typename Integers, typename Floats>
struct Forwarder;

template <size_t... i, size_t... f>
struct Forwarder<std::index_sequence<i...>, std::index_sequence<f...>> {
  // NOLINTBEGIN(performance-no-int-to-ptr)
  static CUresult forward(arch::AnyInteger<i>... integers, arch::AnyFloat<f>... floats) {
    const Forwarded& function = forwarded[queue_thunk_number];
    const std::array words{integers...};
    const auto to_driver = [&] {
      return reinterpret_cast<decltype(&forward)>(function.target)(integers..., floats...);
    };
    if (function.order == Order::finds_function) {
      const CUresult result = to_driver();
      auto** found = reinterpret_cast<void**>(words[1]);
      if (result == CUDA_SUCCESS && *found != nullptr)
        *found = stand_before_function(reinterpret_cast<const char*>(words[0]), *found);
      return result;
    }
    if (is_in_queue) return to_driver();
    is_in_queue = true;
    const CUresult result = the_queue().call(function.name.data(), function.order,
                                             reinterpret_cast<CUstream>(words[0]), to_driver);
    is_in_queue = false;
    return result;
  }
  // NOLINTEND(performance-no-int-to-ptr)
};

void* thunk_for(std::string_view name, void* address) {
  const Order order = order_of(name);
  if (order == Order::independent) return address;

  const std::scoped_lock lock{ForkSafeLocks<Lock>::mutex_of(Lock::forwarded)};
  const auto known = std::span{forwarded}.first(forwarded_count);
  const size_t number = std::ranges::find(known, address, &Forwarded::target) - known.begin();
  if (number == thunk_count) {
    stand_aside("the driver has too many functions");
    return address;
  }
  if (number == forwarded_count) {
    Forwarded& function = forwarded[forwarded_count++] = {address, order};
    name.copy(function.name.data(), function.name.size() - 1);
  }
  return &queue_thunks[number * arch::numbered_thunk_size];
}

// Which form the driver has chosen shows in the address. A newer one than ours has other parameters.
void* stand_before_function(const char* name, void* address) {
  for (const TypedFunction& function : typed_functions()) {
    if (function.drivers(tables()) == address) return function.ours;
  }
  return thunk_for(name, address);
}

}  // namespace

extern "C" {
[[gnu::used]] constinit auto* queue_forwarder = Forwarder<arch::AnyIntegers, arch::AnyFloats>::forward;
}
OPENCUDART_NUMBERED_THUNKS(queue_thunks, 2048, queue_thunk_number, queue_forwarder);

void* stand_before_export(const char* exported, void* address, PFN_cuGetProcAddress_v12000 get_proc_address) {
  tables(get_proc_address);
  const std::string_view name = exported;
  for (const TypedFunction& function : typed_functions()) {
    if (function.exported == name) return function.ours;
  }
  return thunk_for(settings::manual_name(name), address);
}

}  // namespace opencudart::queue
