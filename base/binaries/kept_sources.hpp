// What a cubin was made from, kept inside it so that the CPU driver can run it.
//
// The sources lie in a gap before the cubin's table of sections. No section covers the gap, so a GPU's driver
// and NVIDIA's linkers see the cubin that they would have seen without it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opencudart {

struct KeptSource {
  std::string_view bytes;    // PTX, a fat binary, or a host's object file or archive.
  std::string_view options;  // For the assembler.
};

[[nodiscard]] bool is_cubin(std::string_view bytes);

// Bytes that are no whole cubin come back as they are.
[[nodiscard]] std::string with_sources(std::string_view cubin, std::span<const KeptSource> sources);

// Views of the cubin. None if it keeps none, or if they are damaged.
[[nodiscard]] std::vector<KeptSource> sources_kept_in(std::string_view cubin);

}  // namespace opencudart
