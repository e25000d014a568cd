#include "diagnostics/events/text.hpp"

#include <iconv.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <map>
#include <memory>

#include "base/text/printable.hpp"
#include "base/threads/published.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {

void detail::append(std::string& text, fmt::string_view format, fmt::format_args values) {
  fmt::memory_buffer piece;  // Quicker than growing the string as it goes.
  fmt::vformat_to(fmt::appender{piece}, format, values);
  text.append(piece.data(), piece.size());
}

std::string quotable(std::string_view text) { return escaped(text, "\"\\"); }

std::string narrowed(std::wstring_view text) {
  std::string bytes(text.size() * sizeof(wchar_t), '\0');
  char* from = reinterpret_cast<char*>(const_cast<wchar_t*>(text.data()));
  char* to = bytes.data();
  size_t unread = bytes.size();
  size_t room = bytes.size();
  iconv_t converter = iconv_open("UTF-8", "WCHAR_T");
  if (reinterpret_cast<intptr_t>(converter) == -1) throw std::bad_alloc{};
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  return {bytes.data(), to};
}

std::string_view readable_name(const char* mangled) {
  using Names = std::map<std::string, std::string, std::less<>>;
  static constinit Published<Names> the_names;
  Names& names = the_names.get(std::make_unique<Names>);

  const std::string_view key = mangled;
  const auto lock = locked(Lock::names);
  if (const auto known = names.find(key); known != names.end()) return known->second;
  return names.emplace(key, quotable(demangled(key))).first->second;
}

std::string size_text(size_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const int steps = (static_cast<int>(std::bit_width(bytes)) - 1) / 10;
  return fmt::format("{:.4g} {}", static_cast<double>(bytes) / static_cast<double>(1ULL << 10 * steps),
                     units[steps - 1]);
}

std::string time_text(Microseconds time) {
  const double us = time.count();
  if (us < 1e3) return fmt::format("{:.1f} us", us);
  return us < 1e6 ? fmt::format("{:.2f} ms", us / 1e3) : fmt::format("{:.2f} s", us / 1e6);
}

std::string shape_text(dim3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

}  // namespace opencudart::diagnostics
