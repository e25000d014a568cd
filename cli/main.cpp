// The opencudart command: reads the command line, and hands over to one of its subcommands.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <iostream>

#include "base/settings/driver_choice.hpp"
#include "base/settings/settings.hpp"
#include "base/settings/unknown_variables.hpp"
#include "cli/add_release.hpp"
#include "cli/check/check.hpp"
#include "cli/doctor/doctor.hpp"
#include "cli/failure.hpp"
#include "cli/inspect/program.hpp"
#include "cli/linking.hpp"
#include "cli/options.hpp"
#include "cli/outputs.hpp"
#include "cli/preload/protocol.hpp"
#include "cli/restart.hpp"
#include "cli/run.hpp"
#include "cli/shell.hpp"
#include "cli/usage/completion.hpp"
#include "cli/usage/listed.hpp"
#include "cli/usage/manual_page.hpp"

namespace opencudart::cli {
namespace {

using Words = std::vector<std::string>;

bool chooses_the_driver(const Option& option) { return option.variable == settings::driver.variable; }

void add_flag_for(const Option& option, CLI::App& command) {
  CLI::Option* flag = nullptr;
  if (option.bare_value.empty()) {
    flag = command.add_option(option.flag, option.help)->type_name(option.placeholder);
  } else {
    flag = command.add_flag(option.flag)->description(option.help);
    if (!option.placeholder.empty()) flag->option_text("[=" + option.placeholder + "]");
  }
  const bool is_drivers = chooses_the_driver(option) || option.is_for_the_cpu_driver();
  flag->take_all()->group(option.is_for_check() ? "The checks" : is_drivers ? "The driver" : "The runtime");
  if (chooses_the_driver(option)) {
    command.add_flag("--cpu")->description("Use the CPU driver, and no GPU")->group(flag->get_group());
  }
}

void describe(CLI::App& app) {
  app.set_version_flag("--version", "opencudart " OPENCUDART_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(28);

  CLI::App& run = *app.add_subcommand("run", "Run a program on opencudart");
  CLI::App& check =
      *app.add_subcommand("check", "Run a program with no GPU, and find its races and other mistakes");
  for (CLI::App* command : {&run, &check}) {
    command->add_option("PROGRAM")
        ->description("The program and its arguments; flags end here, or at --")
        ->expected(0, -1);
    command
        ->add_option("--cuda",
                     "The major version of CUDA, in place of the one that the program seems to need")
        ->type_name("12|13");
    command->footer("Every flag but --cuda sets an OPENCUDART_* variable. In a FILE, %p is the process id.");
  }
  check.add_flag("--cpu")->group("");  // It goes without saying.

  CLI::App& doctor =
      *app.add_subcommand("doctor", "Check the driver, and whether programs can run on opencudart");
  doctor.add_option("PROGRAM", "A program, a library or a Python interpreter")
      ->expected(0, -1)
      ->allow_extra_args();
  doctor.footer("The status is 1 if there are problems.");

  for (const Option& option : options()) {
    if (!option.is_for_check()) add_flag_for(option, run);
    if (suits_check(option.variable)) add_flag_for(option, check);
    const bool is_takeovers = option.variable == settings::no_takeover.variable;
    if (chooses_the_driver(option) || option.is_for_the_cpu_driver() || is_takeovers)
      add_flag_for(option, doctor);
  }

  CLI::App& flags = *app.add_subcommand("flags", "Print the flags that link a program to opencudart");
  flags.add_flag("--static")->description("Link the static library");
  flags.add_option("--cuda", "The major version of CUDA, in place of that of the nvcc on PATH")
      ->type_name("12|13");

  CLI::App& release = *app.add_subcommand(
      "add-release", "Learn a release of NVIDIA's static runtime, to take over stripped files");
  release.add_option("VERSION", "The release, such as 12.5.82")->required();
  release.add_option("ARCHIVE", "Its libcudart_static.a")->type_name("FILE")->required();
  release.add_option("--into", "The folder for its record, in place of ~/.local/share/opencudart/releases")
      ->type_name("FOLDER");

  CLI::App& completion =
      *app.add_subcommand("completion", "Print a script that completes this command in a shell");
  completion.add_option("SHELL", "The shell that will read it")->type_name("bash|zsh|fish")->required();

  // For the build.
  app.add_subcommand("manual-page")->group("")->add_option("DATE")->required();
}

// Takes the program and its arguments off the words of `run` or `check`. The parser must never see them: it
// would read their flags as ours, and gives brackets and ++ a meaning.
Words take_program(const CLI::App& run, Words& words) {
  auto word = words.begin() + 1;
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const bool has_empty_value = word->find('=') + 1 == word->size();  // The parser would take the next word.
    const CLI::Option* flag =
        run.get_option_no_throw(word->substr(0, word->size() - (has_empty_value ? 1 : 0)));
    if (flag == nullptr || flag->get_expected_min() == 0) continue;
    ++word;
    if (has_empty_value || word == words.end() || word->starts_with("--")) {
      throw Failure(ExitStatus::bad_usage, flag->get_name() + " needs a value: " + flag->get_type_name());
    }
    const bool takes_size =
        flag->get_name() == settings::memory_limit.flag || flag->get_name() == settings::cpu_memory.flag;
    if (takes_size && word + 1 != words.end() && settings::Size::parse(*word + " " + word[1])) {
      *word += " " + word[1];  // 2 GiB, with no quotes.
      words.erase(word + 1);
    }
  }
  Words program(word != words.end() && *word == "--" ? word + 1 : word, words.end());
  if (std::find(word, words.end(), "--") != words.end() && *word != "--" && !find_program(*word)) {
    const bool is_traces_file = word[-1] == settings::trace.flag;
    throw Failure(ExitStatus::bad_usage,
                  is_traces_file ? "to trace to a file, write " + word[-1] + "=" + *word
                                 : *word + " is neither a flag, nor a flag's value, nor a program");
  }
  words.erase(word, words.end());
  return program;
}

// Nothing if the flag was not given.
std::optional<bool> switch_in(const CLI::App& command, const std::string& flag) {
  if (command.count(flag) == 0) return std::nullopt;
  return parse_switch(flag, command[flag]->results().back());
}

// A flag that implies another setting outranks a variable that turns that one off.
void lift_overrides(const std::set<std::string>& given) {
  const auto lift = [&](const auto& implying, const auto& implied) {
    const bool is_off = !settings::Switch::parse(variable(implied.variable)).value_or(true);
    if (is_off && given.contains(implying.flag) && !given.contains(implied.flag)) unsetenv(implied.variable);
  };
  lift(settings::leaks_exit_code, settings::leaks);
  lift(settings::trace_filter, settings::trace);
}

// Returns the flags that were given.
std::set<std::string> apply_flags(const Installation& installation, const CLI::App& command) {
  const std::optional<bool> cpu = command.get_name() == "check" ? true : switch_in(command, "--cpu");
  if (cpu == false && cpu_driver_is_chosen()) unsetenv(settings::driver.variable);
  if (cpu == true) {
    if (command.get_name() != "check" && command.count(settings::driver.flag) != 0) {
      throw Failure(ExitStatus::bad_usage, "give --cpu or --driver, not both");
    }
    setenv(settings::driver.variable, "cpu", 1);
  }
  std::set<std::string> applied;
  for (const Option& option : options()) {
    const CLI::Option* flag = command.get_option_no_throw(option.flag);
    if (flag == nullptr || flag->empty()) continue;
    std::string value;
    for (const std::string& given : flag->results()) {
      // To the parser, a flag that stands alone has the value "true".
      const bool is_bare = given == "true" && !option.bare_value.empty();
      if (!option.is_list) value.clear();
      if (!value.empty()) value += ',';
      value += is_bare ? option.bare_value : given;
      apply(installation, option, value);
    }
    applied.insert(option.flag);
    // The table lists the choice of driver before the CPU driver's own settings.
    if (option.is_for_the_cpu_driver() && !settings::read(settings::driver)) {
      settings::warn(option.flag + " concerns only the CPU driver: add --cpu");
    }
  }
  lift_overrides(applied);
  return applied;
}

std::optional<int> chosen_major(const Installation& installation, const CLI::App& command) {
  if (command.count("--cuda") == 0) return std::nullopt;
  return parse_major(installation, command["--cuda"]->results().back());
}

ExitStatus execute(Words words) {
  CLI::App app{"opencudart: an open, drop-in CUDA runtime", "opencudart"};
  describe(app);
  if (!words.empty() && words.front() == "__complete") {
    std::cout << complete(app, {words.begin() + 1, words.end()});
    return ExitStatus::success;
  }
  Words program;
  if (!words.empty() && runs_a_program(words.front()))
    program = take_program(*app.get_subcommand(words.front()), words);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return ExitStatus::success;
  } catch (const CLI::ParseError& error) {
    throw Failure(ExitStatus::bad_usage, std::string{error.what()} + " (--help lists what there is)");
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return ExitStatus::bad_usage;
  }

  const CLI::App& command = *app.get_subcommands().front();
  const auto text = [&](const char* name) {
    return command.count(name) != 0 ? command[name]->results().back() : "";
  };
  if (command.get_name() == "completion" || command.get_name() == "manual-page") {
    std::cout << (command.get_name() == "completion" ? completion_script(text("SHELL"))
                                                     : manual_page(app, text("DATE")));
    return ExitStatus::success;
  }
  if (command.get_name() == "add-release") {
    std::cout << add_release(text("VERSION"), text("ARCHIVE"), text("--into")).native() << '\n';
    return ExitStatus::success;
  }
  const Installation installation = Installation::own();
  if (command.get_name() == "flags") {
    const Library library = switch_in(command, "--static") == true ? Library::archive : Library::shared;
    const std::optional<int> major = chosen_major(installation, command);
    std::cout << link_flags(installation, major ? *major : major_to_link(installation), library) << '\n';
    return ExitStatus::success;
  }
  const std::set<std::string> flags = apply_flags(installation, command);
  if (command.get_name() == "doctor") return doctor(installation, command["PROGRAM"]->results());
  for (const settings::UnknownVariable& unknown : settings::unknown_variables())
    settings::warn(unknown.message());
  std::vector<std::filesystem::path> outputs = check_outputs(flags);
  if (program.empty()) {
    throw Failure(ExitStatus::bad_usage,
                  "which program? opencudart " + command.get_name() + " [FLAGS] -- PROGRAM [ARGUMENTS]");
  }
  const Request request{std::move(program), chosen_major(installation, command), std::move(outputs)};
  if (command.get_name() == "check") return check(installation, request);
  run(installation, request);
}

}  // namespace
}  // namespace opencudart::cli

int main(int count, char** words) {
  using namespace opencudart;
  try {
    if (count > 3 && words[1] == std::string_view{preload::restart_flag}) cli::restart(words[2], words + 3);
    const cli::ExitStatus status = cli::execute({words + 1, words + count});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error{"cannot write to stdout"};
    return static_cast<int>(status);
  } catch (const cli::Failure& failure) {
    settings::warn(failure.what());
    return static_cast<int>(failure.status());
  } catch (const std::exception& error) {
    settings::warn(error.what());
    return static_cast<int>(cli::ExitStatus::own_failure);
  }
}
