// The manual's table of instructions is made from the decoder's.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/files/read_file.hpp"
#include "cpu_driver/interpreter/decode/forms.hpp"
#include "cpu_driver/interpreter/decode/validity.hpp"

using namespace opencudart::cpu;

TEST_CASE(
    "the manual says which instructions are recorded, which follow NVIDIA's manual, and which are absent") {
  std::array<std::vector<std::string>, 3> opcodes;
  for (const auto& [opcode, are_recorded] : form_table().records()) {
    const auto recorded = std::ranges::count(are_recorded, true);
    opcodes[recorded == std::ssize(are_recorded) ? 0 : recorded != 0 ? 1 : 2].push_back(opcode);
  }
  const std::string table = fmt::format(
      "| Recorded | `{}` |\n| Recorded, with some forms from the manual | `{}` |\n| From the manual | `{}` "
      "|\n| Absent | `{}` |\n",
      fmt::join(opcodes[0], "` `"), fmt::join(opcodes[1], "` `"), fmt::join(opcodes[2], "` `"),
      fmt::join(absent_opcodes(), "` `"));
  CHECK_MESSAGE(opencudart::read_file(INSTRUCTIONS_PAGE).find(table) != std::string::npos, "it should hold\n",
                table);
  for (const std::string_view opcode : absent_opcodes()) CHECK_FALSE(form_table().has_opcode(opcode));
}
