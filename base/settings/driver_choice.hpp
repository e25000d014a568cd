// Whether --cpu is in force.
#pragma once

#include "base/settings/settings.hpp"

namespace opencudart {

inline bool cpu_driver_is_chosen() {
  const auto choice = settings::peek(settings::driver);
  return choice && choice->is_keyword;
}

}  // namespace opencudart
