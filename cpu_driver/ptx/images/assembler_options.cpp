// Reads a ptxas command line, in which a value follows its option after spaces or an equals sign.
#include "cpu_driver/ptx/images/assembler_options.hpp"

#include <algorithm>

namespace opencudart::cpu::ptx {
namespace {

std::string_view take_word(std::string_view& text) {
  constexpr std::string_view separators = " \t=";
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

bool allows_contraction(std::string_view options) {
  bool fuses = true;
  bool optimises = true;
  bool hurries = false;
  bool debugs = false;
  for (std::string_view word; !(word = take_word(options)).empty();) {
    if (word == "--fmad" || word == "-fmad") {
      fuses = take_word(options) != "false";
    } else if (word == "--Ofast-compile" || word == "-Ofc") {
      hurries = take_word(options) == "max";
    } else if (word == "--opt-level" || word == "-O") {
      optimises = take_word(options) != "0";
    } else if (word.starts_with("-O")) {
      optimises = word != "-O0";
    } else if (word == "--device-debug" || word == "-g") {
      debugs = true;
    }
  }
  return fuses && optimises && !hurries && !debugs;
}

void forbid_contraction(std::string& module_text) {
  module_text.append("\n.pragma \"").append(no_contraction_pragma).append("\";\n");
}

}  // namespace opencudart::cpu::ptx
