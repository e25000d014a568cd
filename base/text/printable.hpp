// Makes text from the user's program safe to show on a terminal or in a log.
#pragma once

#include <string>
#include <string_view>

namespace opencudart {

// Escapes whatever could break a line or steer a terminal, and the characters in `also`: "\x1b", "\u202e".
std::string escaped(std::string_view text, std::string_view also = "");

// The same, of the text's start if it is long.
std::string printable(std::string_view text, size_t most = 1024);

// A C++ symbol's name as the source has it. Any other name stays as it is.
std::string demangled(std::string_view symbol);

}  // namespace opencudart
