// The parts of the command line that --help lists, which are also those to complete and to document.
#pragma once

#include <CLI/CLI.hpp>

namespace opencudart::cli {

inline std::vector<const CLI::App*> listed_subcommands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

inline std::vector<const CLI::Option*> listed_flags(const CLI::App& command) {
  return command.get_options(
      [](const CLI::Option* option) { return option->nonpositional() && !option->get_group().empty(); });
}

inline std::vector<const CLI::Option*> positionals(const CLI::App& command) {
  return command.get_options([](const CLI::Option* option) { return option->get_positional(); });
}

inline bool needs_value(const CLI::Option& flag) { return flag.get_expected_min() != 0; }

// The words after the flags of such a subcommand are another program's command line.
inline bool runs_a_program(std::string_view subcommand) {
  return subcommand == "run" || subcommand == "check";
}

}  // namespace opencudart::cli
