#include "base/findings/log.hpp"

#include <fmt/core.h>

#include <charconv>

#include "base/settings/kinds.hpp"

namespace opencudart::findings {
namespace {

// A process that was killed may have left a record short.
class Fields {
 public:
  explicit Fields(std::string_view line) : rest_{line} {}

  std::string text() {
    const std::string_view field = rest_.substr(0, rest_.find('\t'));
    rest_.remove_prefix(std::min(field.size() + 1, rest_.size()));
    return std::string{field};
  }

  uint64_t number() {
    const std::string digits = text();
    uint64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

  [[nodiscard]] bool has_more() const { return !rest_.empty(); }

 private:
  std::string_view rest_;
};

Log::Entry entry_in(Fields& fields) {
  Log::Entry entry{.is_suppressed = fields.number() != 0};
  entry.finding = {.kind = kind_named(fields.text()).value_or(Kind::fault), .headline = fields.text()};
  for (uint64_t places = fields.number(); places != 0 && fields.has_more(); --places)
    entry.finding.places.push_back({fields.text(), fields.text(), static_cast<unsigned>(fields.number())});
  while (fields.has_more()) entry.finding.lines.push_back(fields.text());
  return entry;
}

}  // namespace

std::string finding_record(uint64_t id, const Finding& finding, bool is_suppressed) {
  std::string record = fmt::format("F\t{}\t{:d}\t{}\t{}\t{}", id, is_suppressed, name_of(finding.kind),
                                   finding.headline, finding.places.size());
  for (const Place& place : finding.places)
    record += fmt::format("\t{}\t{}\t{}", place.function, place.file, place.line);
  for (const std::string& line : finding.lines) record += '\t' + line;
  return record + '\n' + count_record(id, 1);
}

std::string count_record(uint64_t id, uint64_t more) { return fmt::format("N\t{}\t{}\n", id, more); }

std::string unchecked_record(std::string_view what) { return fmt::format("U\t{}\n", what); }

Log Log::parse(std::string_view text) {
  Log log;
  std::map<uint64_t, size_t> entry_of;
  for (const std::string_view line : settings::split(text, "\n")) {
    Fields fields{line};
    const std::string letter = fields.text();
    log.has_launches |= letter == "L";
    if (letter == "U") log.unchecked.insert(fields.text());
    const uint64_t id = fields.number();
    if (letter == "F" && entry_of.try_emplace(id, log.entries.size()).second)
      log.entries.push_back(entry_in(fields));
    if (letter == "N" && entry_of.contains(id)) log.entries[entry_of[id]].count += fields.number();
  }
  return log;
}

}  // namespace opencudart::findings
