// How each kind of resource is given back to the driver, and when that must wait.
#pragma once

#include "driver_layer/cpp/core/resource.hpp"

namespace opencudart::driver::detail {

// The deleter of every hold. A failure here has nobody to go to, and is dropped.
void retire(Resource* resource) noexcept;
void retire_all(Resource* list);

// Marks the user's code running on a thread of the driver's, where calling the driver may deadlock. What is
// dropped meanwhile waits for release_postponed().
class InCallback {
 public:
  InCallback();
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback();

 private:
  bool was_in_callback_;
};

void release_postponed();

}  // namespace opencudart::driver::detail
