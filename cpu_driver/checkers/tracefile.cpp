#include "cpu_driver/checkers/tracefile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <functional>

#include "base/settings/output_formats.hpp"

namespace opencudart::cpu::checkers {
namespace {

template <typename Map, typename Count>
std::string totals(std::string_view prefix, const Map& entries, Count count_of) {
  const auto hit = std::ranges::count_if(
      entries, [&](const auto& entry) { return std::invoke(count_of, entry.second) != 0; });
  return fmt::format("{0}F:{1}\n{0}H:{2}\n", prefix, entries.size(), hit);
}

}  // namespace

void merge_into(Tracefile& all, std::string_view text) {
  FileCoverage* file = nullptr;
  for (const std::string_view line : settings::split(text, "\n")) {
    const std::string_view tag = line.substr(0, line.find(':'));
    const std::string_view rest = line.substr(std::min(tag.size() + 1, line.size()));
    if (tag == "SF") file = &all[std::string{rest}];
    if (file == nullptr) continue;
    std::vector<std::string_view> fields = settings::split(rest, ",");
    fields.resize(4);
    const auto number = [&](size_t index) {
      uint64_t value = 0;
      std::from_chars(fields[index].data(), fields[index].data() + fields[index].size(), value);
      return value;
    };
    const auto small = [&](size_t index) { return static_cast<uint32_t>(number(index)); };
    if (tag == "FN") file->add_function(std::string{fields[1]}, small(0), 0);
    if (tag == "FNDA") file->add_function(std::string{fields[1]}, 0, number(0));
    if (tag == "DA") file->lines[small(0)] += number(1);
    if (tag == "BRDA") file->branches[{small(0), small(1), small(2)}] += number(3);
  }
}

std::string to_text(const Tracefile& all) {
  std::string text;
  for (const auto& [name, file] : all) {
    text += fmt::format("{}SF:{}\n", settings::coverage_opening, name);
    for (const auto& [function, it] : file.functions) text += fmt::format("FN:{},{}\n", it.line, function);
    for (const auto& [function, it] : file.functions) text += fmt::format("FNDA:{},{}\n", it.count, function);
    text += totals("FN", file.functions, &FileCoverage::Function::count);
    for (const auto& [at, count] : file.branches)
      text += fmt::format("BRDA:{},{},{},{}\n", at[0], at[1], at[2], count);
    text += totals("BR", file.branches, std::identity{});
    for (const auto& [line, count] : file.lines) text += fmt::format("DA:{},{}\n", line, count);
    text += totals("L", file.lines, std::identity{}) + "end_of_record\n";
  }
  return text;
}

}  // namespace opencudart::cpu::checkers
