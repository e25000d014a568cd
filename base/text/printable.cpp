#include "base/text/printable.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace opencudart {

std::string escaped(std::string_view text, std::string_view also) {
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  std::string line;
  while (!text.empty()) {
    const std::string_view wide{text.begin(), std::ranges::find_if(text, is_ascii)};
    if (const char c = text.front(); !wide.empty()) {
      const std::string quoted = fmt::format("{:?}", wide);  // It knows which characters are printable.
      line.append(quoted, 1, quoted.size() - 2);
    } else if (c < ' ' || c == 0x7f || also.find(c) != std::string_view::npos) {
      line += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      line += c;
    }
    text.remove_prefix(std::max<size_t>(wide.size(), 1));
  }
  return line;
}

std::string printable(std::string_view text, size_t most) {
  return escaped(text.substr(0, most)).append(text.size() > most ? "..." : "");
}

std::string demangled(std::string_view symbol) {
  std::string name{symbol};
  if (!symbol.starts_with("_Z")) return name;  // A C name such as "f" would pass for a type's.
  const std::unique_ptr<char, void (*)(void*)> plain{
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free};
  return plain ? plain.get() : name;
}

}  // namespace opencudart
