// Matches instructions against patterns.
#include "cpu_driver/interpreter/decode/forms.hpp"

#include <algorithm>
#include <utility>

namespace opencudart::cpu {
namespace {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const size_t length = std::min(text.find(separator), text.size());
    if (length != 0) pieces.emplace_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

bool names_type(std::string_view modifier) {
  constexpr std::array<std::string_view, 7> of_elements{"e4m3", "e5m2", "s4", "u4", "s2", "u2", "b1"};
  return ptx::find_type(modifier) || std::ranges::count(of_elements, modifier) != 0;
}

std::string form_name(const std::string& pattern, size_t slot, std::string_view choice) {
  return std::string{choice} + " as word " + std::to_string(slot + 1) + " of: " + pattern;
}

}  // namespace

void FormTable::add(std::string_view pattern, Decode decode) {
  std::vector<Slot> slots;
  for (std::string& word : split(pattern, ' ')) {
    const bool hint = word.starts_with('~');
    const bool optional = hint || word.ends_with('?');
    std::erase_if(word, [](char c) { return c == '~' || c == '?'; });
    slots.push_back({split(word, '|'), optional, hint});
  }
  for (const std::string& opcode : slots[0].choices) by_opcode_[opcode].push_back(patterns_.size());
  patterns_.push_back({std::string{pattern}, std::move(slots), decode});
}

void FormTable::add_unrecorded(std::string_view pattern, Decode decode) {
  add(pattern, decode);
  patterns_.back().is_recorded = false;
}

const FormTable::Pattern* FormTable::match(const ptx::Instruction& instruction, Filling& filling) const {
  const auto candidates = by_opcode_.find(std::string{instruction.opcode});
  if (candidates == by_opcode_.end()) return nullptr;
  for (const size_t index : candidates->second) {
    const std::vector<Slot>& slots = patterns_[index].slots;
    filling.assign(slots.size(), {});
    filling[0] = instruction.opcode;
    size_t last_type = 0;  // Decoders know a type by its position, and size their rows and matrices by it.
    const auto fill = [&](std::string_view modifier) {
      for (size_t slot = 1; slot < slots.size(); ++slot) {
        if (!filling[slot].empty() || std::ranges::count(slots[slot].choices, modifier) == 0) continue;
        filling[slot] = modifier;
        return !names_type(modifier) || std::exchange(last_type, slot) < slot;
      }
      return false;
    };
    bool matches = std::ranges::all_of(instruction.modifiers, fill);
    for (size_t slot = 1; slot < slots.size(); ++slot)
      matches &= slots[slot].optional || !filling[slot].empty();
    if (matches) return &patterns_[index];
  }
  return nullptr;
}

FormTable::Decode FormTable::find(const ptx::Instruction& instruction) const {
  Filling filling;
  const Pattern* pattern = match(instruction, filling);
  return pattern == nullptr ? nullptr : pattern->decode;
}

std::vector<std::string> FormTable::all_forms() const {
  std::vector<std::string> forms;
  for (const Pattern& pattern : patterns_) {
    for (size_t slot = 0; slot < pattern.slots.size(); ++slot) {
      if (pattern.slots[slot].hint || !pattern.is_recorded) continue;
      for (const std::string& choice : pattern.slots[slot].choices) {
        forms.push_back(form_name(pattern.text, slot, choice));
      }
    }
  }
  return forms;
}

std::vector<std::string> FormTable::forms_of(const ptx::Instruction& instruction) const {
  std::vector<std::string> forms;
  Filling filling;
  const Pattern* pattern = match(instruction, filling);
  for (size_t slot = 0; pattern != nullptr && slot < filling.size(); ++slot) {
    if (!filling[slot].empty() && !pattern->slots[slot].hint) {
      forms.push_back(form_name(pattern->text, slot, filling[slot]));
    }
  }
  return forms;
}

std::map<std::string, std::vector<bool>> FormTable::records() const {
  std::map<std::string, std::vector<bool>> all;
  for (const Pattern& pattern : patterns_) {
    for (const std::string& opcode : pattern.slots[0].choices) all[opcode].push_back(pattern.is_recorded);
  }
  return all;
}

const FormTable& form_table() {
  static const FormTable& table = *[] {
    auto* built = new FormTable;
    for (const auto add : {add_approximate_forms,
                           add_async_copy_forms,
                           add_atomic_forms,
                           add_barrier_forms,
                           add_bit_forms,
                           add_call_forms,
                           add_cluster_forms,
                           add_comparison_forms,
                           add_control_forms,
                           add_conversion_forms,
                           add_scale_conversion_forms,
                           add_floating_forms,
                           add_half_forms,
                           add_integer_forms,
                           add_load_store_forms,
                           add_matrix_forms,
                           add_move_forms,
                           add_surface_forms,
                           add_tensor_copy_forms,
                           add_tensor_map_forms,
                           add_texture_forms,
                           add_video_forms,
                           add_warp_forms,
                           add_warpgroup_forms}) {
      add(*built);
    }
    return built;
  }();
  return table;
}

}  // namespace opencudart::cpu
