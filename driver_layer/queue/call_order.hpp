// How each of the driver's functions stands to the calls that are queued before it.
#pragma once

#include <string_view>

namespace opencudart::queue {

enum class Order {
  independent,                 // It cannot tell whether they have been submitted.
  finds_function,              // Likewise, and we must stand before what it finds.
  follows,                     // It waits for them. So do all the rest.
  frees_memory,                // A set or a copy that has succeeded may fail after it.
  destroys_event,              // So may a call on an event.
  changes,                     // So may any call. A function that we do not know is of this kind.
  lowers_shared_memory_limit,  // So may a launch that asks for some.
  shares_event,                // Another process can see when an event is recorded.
  begins_capture,              // Until the capture ends, work means something else. The stream comes first.
  ends_capture,
};

// By the function's name in the manual.
Order order_of(std::string_view name);

}  // namespace opencudart::queue
