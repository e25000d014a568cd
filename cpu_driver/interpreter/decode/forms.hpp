// The table of instruction forms: which spellings are implemented, and what decodes each.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

class Decoder;

class FormTable {
 public:
  using Decode = void (*)(Decoder&);

  // A pattern is a list of slots, the opcode's first, as in "add|sub rn|rz? ftz? f32". Each modifier takes
  // the first empty slot that offers it, so order matters only among like ones, and among types. A slot may
  // be left empty if it ends with '?', or starts with '~', which marks a hint that changes nothing here.
  void add(std::string_view pattern, Decode decode);

  // Likewise, for one that follows the manual and has not been compared with a GPU.
  void add_unrecorded(std::string_view pattern, Decode decode);

  // The decoder of the first pattern that matches, or null.
  [[nodiscard]] Decode find(const ptx::Instruction& instruction) const;
  [[nodiscard]] bool has_opcode(std::string_view opcode) const {
    return by_opcode_.contains(std::string{opcode});
  }

  // A form is a pattern with one choice for one of its slots, hints aside. These let a test show that the
  // corpus leaves out none that is said to be recorded.
  [[nodiscard]] std::vector<std::string> all_forms() const;
  [[nodiscard]] std::vector<std::string> forms_of(const ptx::Instruction& instruction) const;

  // For each opcode, whether each of its patterns is recorded.
  [[nodiscard]] std::map<std::string, std::vector<bool>> records() const;

 private:
  struct Slot {
    std::vector<std::string> choices;
    bool optional = false;
    bool hint = false;
  };
  struct Pattern {
    std::string text;
    std::vector<Slot> slots;
    Decode decode;
    bool is_recorded = true;
  };
  using Filling = std::vector<std::string_view>;  // For each slot.

  const Pattern* match(const ptx::Instruction& instruction, Filling& filling) const;

  std::vector<Pattern> patterns_;
  std::unordered_map<std::string, std::vector<size_t>> by_opcode_;
};

[[nodiscard]] const FormTable& form_table();

// Each is in the file of that name under instructions/.
void add_approximate_forms(FormTable& table);
void add_async_copy_forms(FormTable& table);
void add_atomic_forms(FormTable& table);
void add_barrier_forms(FormTable& table);
void add_bit_forms(FormTable& table);
void add_call_forms(FormTable& table);
void add_cluster_forms(FormTable& table);
void add_comparison_forms(FormTable& table);
void add_control_forms(FormTable& table);
void add_conversion_forms(FormTable& table);
void add_scale_conversion_forms(FormTable& table);
void add_floating_forms(FormTable& table);
void add_half_forms(FormTable& table);
void add_integer_forms(FormTable& table);
void add_load_store_forms(FormTable& table);
void add_matrix_forms(FormTable& table);
void add_move_forms(FormTable& table);
void add_surface_forms(FormTable& table);
void add_tensor_copy_forms(FormTable& table);
void add_tensor_map_forms(FormTable& table);
void add_texture_forms(FormTable& table);
void add_video_forms(FormTable& table);
void add_warp_forms(FormTable& table);
void add_warpgroup_forms(FormTable& table);

}  // namespace opencudart::cpu
