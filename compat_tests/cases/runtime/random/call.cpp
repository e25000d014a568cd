#include "compat_tests/cases/runtime/random/call.hpp"

#include "compat_tests/cases/runtime/random/program_state.hpp"

namespace compat::program {
namespace {

size_t current_step = 0;
bool line_is_open = false;

}  // namespace

void begin_step(size_t number) { current_step = number; }

void begin_line(std::string_view function, std::initializer_list<std::string> arguments) {
  end_line();
  std::string list;
  for (const std::string& argument : arguments) list += (list.empty() ? "" : ", ") + argument;
  std::printf("%zu %s(%s) ->", current_step, std::string{function}.c_str(), list.c_str());
  std::fflush(stdout);
  line_is_open = true;
}

// Any call may also change the last error and the thread's context, so each line has what is unusual of them.
void answer(cudaError_t result) {
  note(text(result));
  const cudaError_t last = current_step % 4 == 0 ? cudaPeekAtLastError() : cudaGetLastError();
  if (last != result) note("last " + text(last));
  if (current_context() == nullptr) note("unbound");
  if (!primary_is_active()) note("inactive");
  settle();
}

void end_line() {
  if (std::exchange(line_is_open, false)) std::puts("");
}

void note(std::string_view more) { std::printf(" %s", std::string{more}.c_str()); }

}  // namespace compat::program
