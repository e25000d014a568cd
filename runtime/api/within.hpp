// For the driver calls that take their context from the thread, where the runtime's caller names another.
#pragma once

#include "runtime/core/process.hpp"

namespace opencudart::runtime {

template <typename Act>
Status within(const Driver& cu, CUcontext context, Act act) {
  if (Status pushed = cu.CtxPushCurrent(context); !pushed) return pushed;
  const Status done = act();
  cu.CtxPopCurrent(&context);
  return done;
}

}  // namespace opencudart::runtime
