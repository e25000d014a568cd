// Names, sizes and times as diagnostics write them.
#pragma once

#include <fmt/core.h>
#include <vector_types.h>

#include <chrono>
#include <string>

namespace opencudart::diagnostics {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

namespace detail {
void append(std::string& text, fmt::string_view format, fmt::format_args values);
}

template <typename... Values>
void append(std::string& text, fmt::format_string<const Values&...> format, const Values&... values) {
  detail::append(text, format, fmt::make_format_args(values...));
}

// Text from the program, escaped so that it can stand between quotes in a line.
std::string quotable(std::string_view text);

// As UTF-8, whatever the locale. It ends before a character that is none.
std::string narrowed(std::wstring_view text);

// A symbol's name, demangled and printable. The text lasts as long as the process, though the symbol may not.
std::string_view readable_name(const char* mangled);

std::string size_text(size_t bytes);       // "512 bytes", "1.5 GiB"
std::string time_text(Microseconds time);  // "3.2 us", "1.25 s"
std::string shape_text(dim3 size);         // "4x2x1"

// "1 stream", "2 streams"
std::string counted(size_t count, std::string_view noun);

}  // namespace opencudart::diagnostics
