// Shows that the corpus leaves out no instruction form that the CPU driver implements.
#include <doctest/doctest.h>

#include <set>

#include "compat_tests/cases/kernel/tests/instructions.hpp"
#include "cpu_driver/interpreter/decode/forms.hpp"

using namespace opencudart::cpu;

TEST_CASE("every implemented instruction form is in a case of the corpus") {
  std::set<std::string> covered;
  testing::for_each_instruction([&](const ptx::Instruction& instruction, const ptx::Body&) {
    for (std::string& form : form_table().forms_of(instruction)) covered.insert(std::move(form));
  });
  const std::vector<std::string> implemented = form_table().all_forms();
  REQUIRE(!implemented.empty());
  for (const std::string& form : implemented) CHECK_MESSAGE(covered.contains(form), "no case has ", form);
}
