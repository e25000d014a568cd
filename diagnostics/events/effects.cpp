#include "diagnostics/events/effects.hpp"

#include <cstring>

namespace opencudart::diagnostics {

const void* HandleOutput::read() const {
  const void* handle = nullptr;
  if (place != nullptr) std::memcpy(static_cast<void*>(&handle), place, sizeof handle);
  return handle;
}

void HandleOutput::clear() const {
  if (place != nullptr) std::memset(place, 0, sizeof(void*));
}

}  // namespace opencudart::diagnostics
