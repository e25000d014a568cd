#include "cli/shell.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace opencudart::cli {

std::string shell_word(std::string_view text) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  if (!text.empty() && text.find_first_not_of(harmless) == std::string_view::npos) return std::string{text};
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string{c};
  return word + "'";
}

std::vector<std::string> output_of(const std::vector<std::string>& command, char separator) {
  std::string line = "exec </dev/null 2>/dev/null";
  for (const std::string& word : command) line += " " + shell_word(word);
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe{popen(line.c_str(), "re"), pclose};
  if (!pipe) return {};

  std::string output;
  for (int c = 0; (c = std::fgetc(pipe.get())) != EOF;) output += static_cast<char>(c);
  return split(output, {&separator, 1});
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end;
  }
  return parts;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void prepend_to_variable(const char* name, const std::string& item) {
  const std::string rest = variable(name);
  setenv(name, (rest.empty() ? item : item + ':' + rest).c_str(), 1);
}

}  // namespace opencudart::cli
