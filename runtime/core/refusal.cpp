#include "runtime/core/refusal.hpp"

#include <new>

#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {

void detail::explain(fmt::string_view reason, fmt::format_args arguments) {
  std::string* wanted = this_thread().reason;
  if (wanted == nullptr) return;
  try {
    *wanted = fmt::vformat(reason, arguments);
  } catch (const std::bad_alloc&) {
    wanted->clear();  // The refusal keeps its own code.
  }
}

}  // namespace opencudart::runtime
