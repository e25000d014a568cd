// Whether a debugger, or another tracer such as strace, is attached to the process.
#pragma once

#include <cstdlib>

#include "base/files/read_file.hpp"

namespace opencudart {

// Its command's name. Empty if there is none.
inline std::string name_of_tracer() {
  constexpr std::string_view label = "TracerPid:";
  const std::string status = read_file("/proc/self/status");
  const size_t at = status.find(label);
  const long process = at != std::string::npos ? std::strtol(&status[at + label.size()], nullptr, 10) : 0;
  return process != 0 ? read_file("/proc/" + std::to_string(process) + "/comm") : "";
}

}  // namespace opencudart
