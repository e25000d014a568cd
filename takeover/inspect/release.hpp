// What tells one release of NVIDIA's static runtime in a file that has no symbols, and where its entry points
// are. The archive is one object, whose code is one section, so a linker changes nothing in it but the
// relocated places. A record holds offsets and checksums, and none of NVIDIA's bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arch/linked_code.hpp"
#include "base/arch/redirection.hpp"

namespace opencudart::takeover {

struct EntryPoint {
  std::string name;
  uint64_t address;  // In a release, from the start of its code. In a file, as it was linked.
};

// The checksum that records use.
uint64_t checksum_of(std::string_view bytes);

// A short stretch of the code that no linker changes. Looking for it finds where the code may start.
struct Landmark {
  static constexpr size_t size = 32;
  static constexpr size_t alignment = arch::function_alignment;  // That of the section.

  uint64_t offset = 0;
  uint64_t checksum = 0;
};

struct Release {
  // Enough to search a file with. A record opens with it, and the rest is read only if the landmark is found.
  struct Summary {
    std::string name;  // "13.0.96"
    uint64_t size = 0;
    uint64_t checksum = 0;
    Landmark landmark;
  };

  // Nothing if the text is no record.
  static std::optional<Summary> parse_summary(std::string_view record);
  static std::optional<Release> parse(std::string_view record);
  [[nodiscard]] std::string record() const;

  // The code, with zeros wherever a linker may have written.
  [[nodiscard]] std::string masked(std::string_view code) const;

  Summary summary;
  std::vector<EntryPoint> entry_points;
  std::vector<uint64_t> relocations;  // Ascending.
};

// 13000 for "13.0.96", as CUDART_VERSION counts. Nothing if the text is no release's name.
std::optional<int> version_of_release(std::string_view name);

// Whether a function's name has the form of an entry point's: cudaMalloc or __cudaRegisterVar.
bool is_api_name(std::string_view name);

// On ARM64 one entry point is shorter than a jump, and is left as it is. No header declares it, and a file
// that calls it is not taken over.
constexpr bool takes_a_jump(std::string_view name) {
  return arch::jump_size <= arch::function_alignment || name != "__cudaGetProcAddress";
}

}  // namespace opencudart::takeover
