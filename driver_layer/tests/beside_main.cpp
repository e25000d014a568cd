// The rest of the program of beside_runtime.cu, which has its own fmt as a shared library.
#include <fmt/core.h>

#include <exception>

int mix_with_runtime();

int main() try {
  fmt::print("the driver layer and runtime {} agree\n", mix_with_runtime());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
