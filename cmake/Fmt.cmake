# opencudart_fmt: fmt, linked into our binaries, although distributions ship no archive of it.
#
# Used header-only, fmt adds two or three seconds to every file that formats anything. So it is compiled once, for
# version 9, which Debian 12, Ubuntu 24.04 and our packages have. What must be instantiated differs by version.

add_library(opencudart_fmt STATIC ${PROJECT_BINARY_DIR}/fmt.cpp)
target_include_directories(opencudart_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(opencudart_fmt PRIVATE -ffunction-sections -fdata-sections -w)
set_target_properties(opencudart_fmt PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(fmt_VERSION_MAJOR EQUAL 9)
  file(CONFIGURE OUTPUT fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
namespace fmt::detail {
template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
template locale_ref::locale_ref(const std::locale&);
template auto locale_ref::get<std::locale>() const -> std::locale;
template auto thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl(locale_ref) -> char;
template void buffer<char>::append(const char*, const char*);
template void vformat_to(buffer<char>&, string_view, format_args, locale_ref);
}
]])
else()
  file(CONFIGURE OUTPUT fmt.cpp CONTENT "")
  target_link_libraries(opencudart_fmt PUBLIC fmt::fmt-header-only)
endif()
