#include "cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/binaries/elf_file.hpp"
#include "base/findings/log.hpp"
#include "base/findings/suppressions.hpp"
#include "base/settings/cuda_names.hpp"
#include "base/settings/settings.hpp"
#include "cli/failure.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

using namespace settings;

constexpr const char* placeholder(const Switch&) { return ""; }
constexpr const char* placeholder(const Destination&) { return "FILE"; }
constexpr const char* placeholder(const PathOr&) { return "FILE"; }
constexpr const char* placeholder(const Path&) { return "FILE"; }
constexpr const char* placeholder(const findings::KindFilter&) { return "KINDS"; }
constexpr const char* placeholder(const Count&) { return "N"; }
constexpr const char* placeholder(const EngineName&) { return "ENGINE"; }
constexpr const char* placeholder(const Capability&) { return "X.Y"; }
constexpr const char* placeholder(const Size&) { return "SIZE"; }
constexpr const char* placeholder(const NameFilter&) { return "NAMES"; }
constexpr const char* placeholder(const Failures&) { return "CALL:N"; }

// The runtime can only warn of a wrong name, and a test of error paths would then pass without having failed.
std::string unknown_name_in(const Installation& installation, const Failures::Value& failures) {
  std::set<std::string> functions;
  for (const int major : installation.majors()) functions.merge(installation.functions(major));
  if (const auto interposer = ElfFile::open(installation.interposer()))
    functions.merge(interposer->exports());
  for (const Failures::Failure& failure : failures) {
    const auto is_named = [&](const std::string& name) {
      return settings::names_function(failure.function, name);
    };
    if (std::ranges::none_of(functions, is_named)) {
      return fmt::format("the runtime has no function {}", failure.function);
    }
    if (!failure.error.empty() && !settings::error_named(failure.error)) {
      return fmt::format("the runtime has no error {}", failure.error);
    }
  }
  return "";
}

// The folder that a name is relative to, and the rest. The shell leaves a ~ alone after --flag=.
std::pair<fs::path, std::string> base_and_rest(const std::string& name) {
  const char* home = std::getenv("HOME");
  if (name.starts_with("~/") && home != nullptr) return {home, name.substr(2)};
  return {name.starts_with('/') ? "" : fs::current_path(), name};
}

// The runtime reads %p and %% in the name of an output, and a folder's own % are not meant so.
fs::path taken_literally(const fs::path& path) {
  std::string literal;
  for (const char c : path.native()) literal.append(c == '%' ? 2 : 1, c);
  return literal;
}

std::string anchored_output(const std::string& name) {
  // In the program, that descriptor may be another file, or none.
  const bool is_descriptor = name.starts_with("/dev/fd/") || name.starts_with("/proc/self/fd/");
  if (std::error_code nameless; is_descriptor && fs::is_regular_file(name, nameless)) {
    if (const fs::path file = fs::canonical(name, nameless); !nameless) return taken_literally(file);
  }
  const auto [base, rest] = base_and_rest(name);
  return taken_literally(base) / rest;
}

std::string anchored_input(const std::string& name) {
  const auto [base, rest] = base_and_rest(name);
  return base / rest;
}

// A name without a folder, and with no such file here, is for the loader to search for.
std::string anchored_driver(const std::string& name) {
  return name.find('/') != std::string::npos || fs::exists(name) ? anchored_input(name) : name;
}

[[noreturn]] void refuse(const std::string& flag, const std::string& value, const std::string& fault) {
  throw Failure(ExitStatus::bad_usage, fmt::format("{} \"{}\": {}", flag, value, fault));
}

// Such a kind names all of its values when it says what it expects.
template <typename Kind>
std::vector<std::string> choices_of(const Kind& kind) {
  const std::string sentence = kind.expected();
  std::vector<std::string> choices;
  for (const std::string_view word : split(sentence, ",; ")) {
    if (!word.empty() && kind.parse(word)) choices.emplace_back(word);
  }
  return choices;
}

template <typename Kind>
Option option_for(const Setting<Kind>& setting) {
  Option option{setting.variable, setting.flag, setting.help, placeholder(setting.kind)};
  option.is_list = std::is_same_v<Kind, NameFilter> || std::is_same_v<Kind, Failures> ||
                   std::is_same_v<Kind, findings::KindFilter>;
  option.expected = setting.kind.expected();
  if constexpr (std::is_same_v<Kind, EngineName> || std::is_same_v<Kind, Capability> ||
                std::is_same_v<Kind, findings::KindFilter>) {
    option.choices = choices_of(setting.kind);
  }
  option.fault_of = [&setting](const Installation& installation, const std::string& text) -> std::string {
    if (leaves_unset(setting.kind, text)) return "";
    const auto value = trimmed(text).empty() ? std::nullopt : setting.kind.parse(text);
    if (!value) return "expected " + setting.kind.expected();
    if constexpr (std::is_same_v<Kind, Failures>) return unknown_name_in(installation, *value);
    if constexpr (std::is_same_v<Kind, Path>) return findings::Suppressions{anchored_input(*value)}.problem();
    return "";
  };
  option.anchored = [](const std::string& text) { return text; };

  if constexpr (std::is_same_v<Kind, Switch>) {
    option.bare_value = "1";
  } else if constexpr (std::is_same_v<Kind, Destination>) {
    if (&setting == &trace) option.bare_value = "stderr";
    option.anchored = [&setting](const std::string& text) {
      const auto destination = setting.kind.parse(text);
      return destination && destination->place == Destination::Place::file ? anchored_output(text) : text;
    };
  } else if constexpr (std::is_same_v<Kind, Path>) {
    option.anchored = [](const std::string& text) { return Path::parse(text) ? anchored_input(text) : text; };
  } else if constexpr (std::is_same_v<Kind, PathOr>) {
    option.anchored = [&setting](const std::string& text) {
      const auto choice = setting.kind.parse(text);
      return choice && !choice->is_keyword ? anchored_driver(text) : text;
    };
  }
  return option;
}

}  // namespace

const std::vector<Option>& options() {
  static const auto table =
      std::apply([](const auto&... setting) { return std::vector<Option>{option_for(setting)...}; }, all);
  return table;
}

const Option* option_named(std::string_view flag) {
  const auto option = std::ranges::find(options(), flag, &Option::flag);
  return option != options().end() ? &*option : nullptr;
}

void apply(const Installation& installation, const Option& option, const std::string& value) {
  if (const std::string fault = option.fault_of(installation, value); !fault.empty()) {
    refuse(option.flag, value, fault);
  }
  setenv(option.variable.c_str(), option.anchored(std::string{trimmed(value)}).c_str(), 1);
}

bool parse_switch(const std::string& flag, const std::string& value) {
  const std::optional<bool> is_on = Switch::parse(value);
  if (!is_on) refuse(flag, value, "expected " + Switch::expected());
  return *is_on;
}

bool diagnostics_are_on() {
  const auto is_on = [](const auto& setting) { return peek(setting).value_or(0) != 0; };
  const auto goes_somewhere = [](const Setting<Destination>& setting) {
    const auto destination = peek(setting);
    return destination && destination->place != Destination::Place::nowhere;
  };
  return is_on(explain) || is_on(blame) || is_on(stats) || is_on(leaks) || is_on(leaks_exit_code) ||
         goes_somewhere(trace) || goes_somewhere(timeline) || peek(trace_filter) || peek(memory_limit) ||
         peek(fail) || !detail::text_of(findings::log_variable).empty();
}

bool queue_layer_is_on() {
  return (peek(fast).value_or(false) && !peek(no_queue).value_or(false)) ||
         peek(sleep_on_wait).value_or(false);
}

int parse_major(const Installation& installation, const std::string& text) {
  const std::string word = folded(text);
  const std::string_view number =
      std::string_view{word}.substr(std::min(word.find_first_not_of("cuda -"), word.size()));
  for (const int major : installation.majors()) {
    if (number.starts_with(std::to_string(major)) &&
        number.find_first_not_of("0123456789.x") == std::string::npos) {
      return major;
    }
  }
  refuse("--cuda", text, "this opencudart serves " + installation.describe_majors());
}

}  // namespace opencudart::cli
