// Lists of external semaphores.
#pragma once

#include "runtime/core/refusal.hpp"

namespace opencudart::runtime {

// The driver refuses a null semaphore in a wait, but crashes on one in a signal.
inline Status check_semaphores(const cudaExternalSemaphore_t* semaphores, unsigned count) {
  for (unsigned index = 0; semaphores != nullptr && index < count; ++index) {
    if (semaphores[index] == nullptr) return refuse(cudaErrorInvalidValue, "semaphore {} is null", index);
  }
  return ok;
}

}  // namespace opencudart::runtime
