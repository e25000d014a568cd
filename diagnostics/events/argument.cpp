#include "diagnostics/events/argument.hpp"

#include <cstring>

#include "diagnostics/events/text.hpp"

namespace opencudart::diagnostics {

// A marked pointer is the first member of its mark.
const void* Argument::pointer() const {
  const void* value = nullptr;
  if (type->is_pointer) std::memcpy(static_cast<void*>(&value), argument, sizeof value);
  return value;
}

void show_flags(std::string& line, unsigned long long flags, FlagNames names) {
  const size_t start = line.size();
  const auto separator = [&] { return line.size() == start ? "" : "|"; };
  unsigned long long unnamed = flags;
  for (const FlagName& flag : names) {
    if (flag.bits == 0 ? flags != 0 : (flags & flag.bits) == 0) continue;
    append(line, "{}{}", separator(), flag.name);
    unnamed &= ~static_cast<unsigned long long>(flag.bits);
  }
  if (unnamed != 0) append(line, "{}{:#x}", separator(), unnamed);
  if (line.size() == start) line += '0';
}

}  // namespace opencudart::diagnostics
