// How contexts and devices are told apart.
#pragma once

namespace opencudart {

// A context's identity. Its address is none: a reset keeps the address, and a new context may reuse one.
enum class ContextId : unsigned long long { none = ~0ULL };

inline constexpr int no_device = -1;
inline constexpr int max_devices = 64;

}  // namespace opencudart
