#include "cli/usage/manual_page.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/findings/kind.hpp"
#include "cli/failure.hpp"
#include "cli/options.hpp"
#include "cli/usage/listed.hpp"

namespace opencudart::cli {
namespace {

constexpr const char* description = R"(.SH DESCRIPTION
opencudart is an open implementation of the Runtime API of CUDA 12 and 13.
This command runs an unmodified program on it, with a GPU or without one.
It can say why calls fail, trace and measure them, and find races and other mistakes in kernels.
)";

constexpr const char* closing_sections = R"(.SH EXAMPLES
.TP
.B opencudart run \-\-cpu \-\- ./a.out
Run a program as it was built, with no GPU.
.TP
.B opencudart check \-\-kinds race,sync \-\- ./a.out
Find its races and its misused barriers.
.TP
.B opencudart run \-\-explain \-\-leaks \-\- python train.py
Say why calls fail, and what is never freed.
.TP
.B source <(opencudart completion bash)
Complete the command in this shell.
.SH SEE ALSO
The guides and the full reference are in
.IR share/doc/opencudart ,
under the same prefix as this page.
)";

// A plain - would be set as a hyphen, which nobody could paste or search for.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '-': escaped += "\\-"; break;
      case '~': escaped += "\\(ti"; break;
      case '\\': escaped += "\\e"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string bold(std::string_view text) { return fmt::format("\\fB{}\\fR", roff(text)); }
std::string italic(std::string_view text) { return fmt::format("\\fI{}\\fR", roff(text)); }
std::string sentence(std::string_view text) { return roff(text) + ".\n"; }

std::string item(const std::string& tag, std::string_view text) {
  return fmt::format(".TP\n{}\n{}", tag, sentence(text));
}

// The others are in the groups that several subcommands share.
bool is_own(const CLI::Option& flag) { return flag.get_group() == CLI::OptionDefaults{}.get_group(); }

std::string synopsis_of(const CLI::App& command) {
  std::string line = bold("opencudart " + command.get_name());
  if (listed_flags(command).size() > 1) line += " [" + italic("FLAGS") + "]";
  if (runs_a_program(command.get_name()))
    return fmt::format("{} [{}] {} [{}]", line, bold("--"), italic("PROGRAM"), italic("ARGUMENTS"));
  for (const CLI::Option* argument : positionals(command)) {
    const std::string name = italic(argument->get_name()) + (argument->get_expected_max() > 1 ? "..." : "");
    line += argument->get_required() ? " " + name : " [" + name + "]";
  }
  return line;
}

std::string entry_for(const CLI::Option& flag) {
  std::string tag;
  for (const std::string& letter : flag.get_snames()) tag += bold("-" + letter) + ", ";
  tag += bold(flag.get_name());
  const Option* setting = option_named(flag.get_name());
  const std::string placeholder = setting != nullptr ? setting->placeholder : flag.get_type_name();
  if (!placeholder.empty())
    tag += needs_value(flag) ? " " + italic(placeholder) : "[=" + italic(placeholder) + "]";

  std::string entry = item(tag, flag.get_description());
  if (setting == nullptr) return entry;
  if (!placeholder.empty())
    entry += fmt::format("{} is {}", italic(placeholder), sentence(setting->expected));
  return entry + fmt::format("It sets {}.\n", bold(setting->variable));
}

std::string section_for(const CLI::App& command) {
  std::string text = fmt::format(".SS {}\n{}", roff(command.get_name()), sentence(command.get_description()));
  if (!command.get_footer().empty()) text += roff(command.get_footer()) + '\n';
  for (const CLI::Option* argument : positionals(command)) {
    const std::string choices = argument->get_type_name();
    const bool has_choices = choices.find('|') != std::string::npos;
    text +=
        item(italic(argument->get_name()), argument->get_description() + (has_choices ? ": " + choices : ""));
  }
  for (const CLI::Option* flag : listed_flags(command)) {
    if (is_own(*flag) && flag != command.get_help_ptr()) text += entry_for(*flag);
  }
  return text;
}

// Each is given once, with the subcommands that take it.
std::string shared_flags(const CLI::App& app) {
  struct Shared {
    const CLI::Option* flag;
    std::vector<std::string> commands;
  };
  std::vector<Shared> all;
  std::vector<std::string> groups;
  for (const CLI::App* command : listed_subcommands(app)) {
    for (const CLI::Option* flag : listed_flags(*command)) {
      if (is_own(*flag)) continue;
      if (std::ranges::count(groups, flag->get_group()) == 0) groups.push_back(flag->get_group());
      auto shared =
          std::ranges::find(all, flag->get_name(), [](const Shared& it) { return it.flag->get_name(); });
      if (shared == all.end()) shared = all.insert(shared, {flag});
      shared->commands.push_back(bold(command->get_name()));
    }
  }
  std::string text;
  for (const std::string& group : groups) {
    text += fmt::format(".SS {}\n", roff(group));
    for (const auto& [flag, commands] : all) {
      if (flag->get_group() == group)
        text += fmt::format("{}({})\n", entry_for(*flag), fmt::join(commands, ", "));
    }
  }
  return text;
}

std::string exit_statuses() {
  const auto status = [](ExitStatus number, std::string_view meaning) {
    return item(bold(std::to_string(static_cast<int>(number))), meaning);
  };
  return ".SH EXIT STATUS\nThe status is that of the program that was run, unless it is one of these.\n" +
         status(ExitStatus::problems_found, "check has findings, or doctor has found problems") +
         status(ExitStatus::bad_usage, "A flag or a value is bad, or an output would erase a file") +
         status(ExitStatus::own_failure,
                "The installation is incomplete, or a flag cannot hold for the program") +
         status(ExitStatus::cannot_execute, "The program is damaged, or cannot be run") +
         status(ExitStatus::not_found, "The program was not found");
}

}  // namespace

std::string manual_page(const CLI::App& app, const std::string& date) {
  // A flag or a variable must not be broken at the end of a line.
  std::string page = fmt::format(".TH OPENCUDART 1 {} \"opencudart {}\" \"User Commands\"\n.nh\n.ad l\n",
                                 date, OPENCUDART_VERSION);
  const std::string title = app.get_description();
  page += fmt::format(".SH NAME\nopencudart \\- {}\n", roff(title.substr(title.find(": ") + 2)));

  page += ".SH SYNOPSIS\n.nf\n";
  for (const CLI::App* command : listed_subcommands(app)) page += synopsis_of(*command) + '\n';
  page += std::string{".fi\n"} + description + ".SH COMMANDS\n";
  for (const CLI::App* command : listed_subcommands(app)) page += section_for(*command);

  page += ".SH OPTIONS\n";
  for (const CLI::Option* flag : listed_flags(app)) page += entry_for(*flag);
  page += shared_flags(app) + ".SH KINDS OF FINDING\n";
  for (size_t index = 0; const auto& [name, meaning] : findings::kind_names) {
    page += item(bold(name), meaning);
    if (!findings::KindFilter::by_default[index++]) page += "It is off by default.\n";
  }
  return page + exit_statuses() + closing_sections;
}

}  // namespace opencudart::cli
