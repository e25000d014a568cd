// The table of settings as flags. A flag does nothing but set its variable, for the runtime to read.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/installation.hpp"

namespace opencudart::cli {

struct Option {
  std::string variable;
  std::string flag;
  std::string help;
  std::string placeholder;           // FILE or N. A switch has none.
  std::string bare_value;            // What the flag means alone, if it may stand alone.
  bool is_list = false;              // Given twice it means both, where other flags mean the last.
  std::string expected;              // "a whole number from 0 to 64".
  std::vector<std::string> choices;  // If its values can be listed.

  // What is wrong with a value, or nothing.
  std::function<std::string(const Installation&, const std::string&)> fault_of;
  // A good value as it must be to mean the same after the program has changed its folder.
  std::function<std::string(const std::string&)> anchored;

  [[nodiscard]] bool is_for_the_cpu_driver() const { return variable.starts_with("OPENCUDART_CPU_"); }
  [[nodiscard]] bool is_for_check() const { return variable.starts_with("OPENCUDART_CHECK_"); }
};

const std::vector<Option>& options();

// Null for a flag that sets no variable.
const Option* option_named(std::string_view flag);

// Sets the option's variable. Throws Failure for a bad value.
void apply(const Installation& installation, const Option& option, const std::string& value);

// For a switch that has no variable of its own. Throws Failure for a bad value.
bool parse_switch(const std::string& flag, const std::string& value);

// Whether the settings ask for any diagnostic.
bool diagnostics_are_on();
bool queue_layer_is_on();

// 12 for "12", "12.9" and "cu12". Throws Failure unless that version is installed.
int parse_major(const Installation& installation, const std::string& text);

}  // namespace opencudart::cli
