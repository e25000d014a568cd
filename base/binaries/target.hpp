// The architecture that code was compiled for, and the devices that can run it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace opencudart {

// A capability is major * 10 + minor.
struct Target {
  // From the most portable to the least: sm_100, sm_100f, sm_100a.
  enum class Features : uint8_t { baseline, family, architecture };

  int capability = 0;
  Features features = Features::baseline;

  // From "sm_90a" or "compute_90a". Nothing for any other kind of name.
  [[nodiscard]] static std::optional<Target> named(std::string_view name);
  [[nodiscard]] std::string_view suffix() const;

  [[nodiscard]] bool ptx_runs_on(int device) const;
  [[nodiscard]] bool machine_code_runs_on(int device) const;

  // Of two that a device can run, it prefers the greater.
  auto operator<=>(const Target&) const = default;
};

}  // namespace opencudart
