// Each of our libraries carries a private unwinder, which sets itself up at its first throw.
#pragma once

#include <exception>

namespace opencudart {

// Until then, a foreign unwind through the library's frames (a cancelled thread, say) would abort the
// process.
inline void prime_unwinder() {
  try {
    throw std::exception{};
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace opencudart
