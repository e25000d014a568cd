// What the command and its preloaded library agree on.
#pragma once

#include <array>
#include <string_view>

namespace opencudart::preload {

inline constexpr std::string_view library_name = "libopencudart_preload.so";
inline constexpr std::string_view name_prefix =
    "libopencudart_";  // Of that, and of takeover and the interposer.
inline constexpr const char* address_sanitizer_option = "verify_asan_link_order=0";

// `opencudart --restart FILE ARGUMENT_0 ARGUMENTS...` runs FILE with only the runtime that it needs.
inline constexpr const char* restart_flag = "--restart";

// For that it shortens these lists, and saves each under its name with the prefix. The library puts them back
// once the loader has read them, so that the program's children have every runtime to choose from.
inline constexpr std::array loader_lists{"LD_PRELOAD", "LD_LIBRARY_PATH"};
inline constexpr std::string_view saved_prefix = "_OPENCUDART_";

}  // namespace opencudart::preload
