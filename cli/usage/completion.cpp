#include "cli/usage/completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/findings/kind.hpp"
#include "base/settings/kinds.hpp"
#include "cli/failure.hpp"
#include "cli/options.hpp"
#include "cli/shell.hpp"
#include "cli/usage/listed.hpp"
#include "completion_scripts.hpp"

namespace opencudart::cli {
namespace {

constexpr const char* no_candidates = "words\n";

std::string candidate(std::string_view word, std::string_view description) {
  return fmt::format("{}{}{}\n", word, description.empty() ? "" : "\t", description);
}

std::string flags_of(const CLI::App& command) {
  std::string answer = no_candidates;
  for (const CLI::Option* flag : listed_flags(command))
    answer += candidate(flag->get_name(), flag->get_description());
  return answer;
}

std::string subcommands_of(const CLI::App& app) {
  std::string answer = no_candidates;
  for (const CLI::App* command : listed_subcommands(app))
    answer += candidate(command->get_name(), command->get_description());
  return answer;
}

std::string values_of(const CLI::Option& argument) {
  const Option* setting = option_named(argument.get_name());
  const std::string placeholder = setting != nullptr ? setting->placeholder : argument.get_type_name();
  if (placeholder == "FILE") return "files\n";
  if (placeholder == "FOLDER") return "folders\n";
  if (argument.get_name() == "PROGRAM") return "programs\n";

  std::vector<std::string> choices;
  if (placeholder.find('|') != std::string::npos) choices = split(placeholder, "|");
  if (setting != nullptr) choices = setting->choices;
  std::string answer = no_candidates;
  for (const std::string& choice : choices) {
    const auto* kind = std::ranges::find(findings::kind_names, choice, &findings::KindName::name);
    answer += candidate(choice, kind != findings::kind_names.end() ? kind->meaning : "");
  }
  return answer;
}

// `words` are those between the subcommand and `current`.
std::string complete_in(const CLI::App& command, std::span<const std::string> words,
                        const std::string& current) {
  const auto program_at = [](size_t index) { return fmt::format("program {}\n", index + 2); };
  const bool has_program = runs_a_program(command.get_name());
  bool takes_flags = true;
  size_t arguments = 0;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (!takes_flags || !word.starts_with('-')) {
      if (has_program) return program_at(index);
      ++arguments;
    } else if (word == "--") {
      takes_flags = false;
    } else if (const CLI::Option* flag = command.get_option_no_throw(word);
               flag != nullptr && needs_value(*flag)) {
      if (++index == words.size()) return values_of(*flag);
      const bool has_unit = flag->get_type_name() == "SIZE" && index + 1 < words.size() &&
                            settings::Size::parse(words[index] + " " + words[index + 1]);
      index += has_unit ? 1 : 0;
    }
  }

  if (takes_flags && current.starts_with('-')) {
    const size_t equals = current.find('=');
    if (equals == std::string::npos) return flags_of(command);
    const CLI::Option* flag = command.get_option_no_throw(current.substr(0, equals));
    return flag != nullptr ? values_of(*flag) : no_candidates;
  }
  if (has_program) return program_at(words.size());
  for (const CLI::Option* argument : positionals(command)) {
    if (argument->get_expected_max() > 1 || arguments-- == 0) return values_of(*argument);
  }
  return takes_flags ? flags_of(command) : no_candidates;
}

}  // namespace

std::string completion_script(const std::string& shell) {
  // $SHELL is a path.
  const std::string name = settings::folded(std::filesystem::path{shell}.filename().native());
  for (const auto& [known, script] : completion_scripts) {
    if (name == known) return std::string{script};
  }
  throw Failure(ExitStatus::bad_usage, fmt::format("completion \"{}\": expected bash, zsh or fish", shell));
}

std::string complete(const CLI::App& app, std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  if (words.size() == 1) return words.front().starts_with('-') ? flags_of(app) : subcommands_of(app);
  for (const CLI::App* command : listed_subcommands(app)) {
    if (command->get_name() == words.front())
      return complete_in(*command, std::span{words}.subspan(1, words.size() - 2), words.back());
  }
  return no_candidates;
}

}  // namespace opencudart::cli
