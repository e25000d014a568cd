// The one place where a refusal's reason is formatted.
#include "cpu_driver/core/refusal.hpp"

namespace opencudart::cpu {

void throw_refusal(CUresult code, fmt::string_view reason, fmt::format_args values) {
  throw Refusal{code, fmt::vformat(reason, values)};
}

}  // namespace opencudart::cpu
