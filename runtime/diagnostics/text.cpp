#include "runtime/diagnostics/text.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <map>
#include <memory>

#include "driver_layer/published.hpp"
#include "runtime/core/locks.hpp"

namespace opencudart::runtime {

void detail::append(std::string& text, fmt::string_view format, fmt::format_args values) {
  fmt::memory_buffer piece;  // Quicker than growing the string as it goes.
  fmt::vformat_to(fmt::appender{piece}, format, values);
  text.append(piece.data(), piece.size());
}

std::string printable(std::string_view text) {
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  std::string line;
  while (!text.empty()) {
    const std::string_view wide{text.begin(), std::ranges::find_if(text, is_ascii)};
    if (const char c = text.front(); !wide.empty()) {
      const std::string quoted = fmt::format("{:?}", wide);  // It knows which characters are printable.
      line.append(quoted, 1, quoted.size() - 2);
    } else if (c < ' ' || c == 0x7f || c == '"' || c == '\\') {
      append(line, "\\x{:02x}", static_cast<int>(c));
    } else {
      line += c;
    }
    text.remove_prefix(std::max<size_t>(wide.size(), 1));
  }
  return line;
}

std::string_view readable_name(const char* mangled) {
  using Names = std::map<std::string, std::string, std::less<>>;
  static constinit Published<Names> the_names;
  Names& names = the_names.get(std::make_unique<Names>);

  const std::string_view key = mangled;
  const auto lock = locked(Lock::names);
  if (const auto known = names.find(key); known != names.end()) return known->second;
  // A C name such as "f" would pass for a type's.
  const std::unique_ptr<char, void (*)(void*)> plain{
      key.starts_with("_Z") ? abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr) : nullptr, std::free};
  return names.emplace(key, printable(plain ? plain.get() : mangled)).first->second;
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

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

}  // namespace opencudart::runtime
