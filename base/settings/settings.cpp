#include "base/settings/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/files/standard_streams.hpp"

namespace opencudart::settings {

void warn(std::string_view message) {
  if (!is_standard_stream(STDERR_FILENO)) return;
  std::string line = fmt::format("opencudart: {}", message);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  std::fprintf(stderr, "%s\n", line.c_str());
}

std::string_view detail::text_of(const char* variable) {
  const char* text = secure_getenv(variable);
  return text == nullptr ? std::string_view{} : trimmed(text);
}

void detail::reject(const char* variable, std::string_view expected) {
  warn(fmt::format("ignoring {}=\"{}\": expected {}", variable, text_of(variable), expected));
}

}  // namespace opencudart::settings
