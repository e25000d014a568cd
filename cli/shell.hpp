// Words and commands for the shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opencudart::cli {

// As one word that the shell will not expand. A word that needs no quotes gets none.
std::string shell_word(std::string_view text);

// What a command prints, cut at each `separator`. Nothing if it cannot be run. It gets none of our streams,
// which belong to the user's program.
std::vector<std::string> output_of(const std::vector<std::string>& command, char separator = '\n');

// The parts between separators, with the empty ones left out.
std::vector<std::string> split(std::string_view text, std::string_view separators);

// An environment variable's value, or "".
std::string variable(const char* name);

// For a list with colons between its items.
void prepend_to_variable(const char* name, const std::string& item);

}  // namespace opencudart::cli
