// How long device code says that it is.
#pragma once

#include <cstdint>
#include <string_view>

namespace opencudart {

// The size that a fat binary's or a cubin's header gives it, or 0 for anything else.
[[nodiscard]] uint64_t declared_size(std::string_view image);

}  // namespace opencudart
