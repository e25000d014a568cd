// The IR as text, for people and for tests. Nothing reads it back.
#include <fmt/core.h>

#include "base/text/printable.hpp"
#include "cpu_driver/ir/function.hpp"

namespace opencudart::cpu::ir {
namespace {

template <typename Enum>
std::string_view word_for(Enum value, std::initializer_list<std::string_view> words) {
  return words.begin()[static_cast<size_t>(value)];
}

std::string text_of(const Function& function, Value value) {
  if (value.is_register()) {
    return value.width == Width::predicate
               ? fmt::format("p{}", value.index)
               : fmt::format("r{}:b{}", value.index, function.registers[value.index].bits);
  }
  switch (const Invariant& it = function.invariant(value); it.kind) {
    using enum Invariant::Kind;
    case literal: return it.value < 0x10000 ? std::to_string(it.value) : fmt::format("{:#x}", it.value);
    case parameter:
    case signed_parameter: return fmt::format("parameter[{}]", it.index);
    case variable: return fmt::format("&variable[{}]+{}", it.index, it.value);
    case dynamic_shared: return fmt::format("&dynamic_shared+{}", it.value);
    case special: return fmt::format("{}[{}]", it.name, it.index);
  }
  return "";
}

std::string text_of(const Function& function, const Values& values) {
  std::string text;
  for (const Value& value : values) text += (text.empty() ? "" : ", ") + text_of(function, value);
  return text;
}

std::string attributes_of(const Instruction& it) {
  const Effect& effect = it.effect;
  std::string text;
  const auto add = [&](std::string_view word) {
    if (!word.empty()) (text += ' ') += word;
  };
  add(word_for(it.rounding, {"", "toward_zero", "down", "up"}));
  add(word_for(effect.space, {"", "global", "constant", "shared", "local", "parameter", ""}));
  if (effect.size != 0) add(fmt::format("bytes={}", effect.size));
  add(word_for(effect.order,
               {"", "volatile", "unstated", "relaxed", "acquire", "release", "acquire_release"}));
  add(word_for(effect.scope, {"", "block", "device", "system"}));
  add(word_for(effect.use, {"", "", "tested", "polled", "swapped"}));
  if (effect.variable.size != 0)
    add(fmt::format("within={}+{}", effect.variable.begin, effect.variable.size));
  return text.empty() ? "" : " [" + text.substr(1) + "]";
}

std::string text_of(const Function& function, const Instruction& it) {
  std::string text = "  ";
  if (it.guard) text += fmt::format("if {}{} ", it.negates_guard ? "!" : "", text_of(function, *it.guard));
  if (!it.results.empty()) text += text_of(function, it.results) + " = ";
  text += it.name;
  if (!it.sources.empty()) text += ' ' + text_of(function, it.sources);
  return fmt::format("{}{}  ; PTX line {}\n", text, attributes_of(it), it.origin.location.ptx_line);
}

}  // namespace

std::string to_text(const Function& function) {
  std::string text = printable(demangled(function.name)) + '\n';
  for (const uint32_t block : function.order) {
    text += fmt::format("  block {}:\n", block);
    for (const Instruction& it : function.blocks[block]) text += "  " + text_of(function, it);
    std::string next;
    for (const uint32_t successor : function.successors[block]) next += fmt::format(" {}", successor);
    if (!next.empty()) text += "    to" + next + '\n';
  }
  return text;
}

}  // namespace opencudart::cpu::ir
