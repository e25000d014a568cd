// The main program of every case binary:
//   BINARY --list    prints each case's name and need, separated by a tab
//   BINARY NAME      runs that case and prints its transcript
#define DOCTEST_CONFIG_IMPLEMENT
#include "compat_tests/harness/case.hpp"

#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace {

// Tells the runner which runtime and driver are in the process, so that it can prove who answered.
void report_libraries() {
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void*) {
        const std::string_view path = library->dlpi_name;
        const std::string_view file = path.substr(path.rfind('/') + 1);
        if (file.starts_with("libcuda.") || file.starts_with("libcudart"))
          std::printf("# loaded %s\n", library->dlpi_name);
        return 0;
      },
      nullptr);
}

// Tells the runner how many checks a case made: one that has no reference proves nothing without them.
class CheckCounter : public doctest::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void test_run_end(const doctest::TestRunStats& stats) override {
    if (stats.numAsserts > 0) std::printf("# checks %d\n", stats.numAsserts);
    ConsoleReporter::test_run_end(stats);
  }
};

int list_cases() {
  for (const auto& test : doctest::detail::getRegisteredTests()) {
    std::printf("%s\t%s\n", test.m_name, test.m_description);
  }
  return 0;
}

int run_case(std::string_view name) {
  // doctest's own filters give commas, stars and question marks a meaning; a case's name is plain text.
  auto& tests = doctest::detail::getRegisteredTests();
  if (std::erase_if(tests, [&](const auto& test) { return test.m_name != name; }); tests.size() != 1) {
    std::cerr << tests.size() << " cases are named \"" << name << "\"; see --list\n";
    return 2;
  }
  report_libraries();
  doctest::registerReporter<CheckCounter>("counting", 0, true);
  doctest::Context context;
  context.setCout(&std::cerr);
  context.setOption("minimal", true);
  context.setOption("reporters", "counting");
  const int status = context.run();
  report_libraries();  // Again, since a runtime opens its driver at the first call.
  return status;
}

}  // namespace

void compat::record(std::string_view label, std::string_view value) {
  // A line break after a parenthesis in the source must not change the label.
  std::string line{label};
  for (size_t at = line.find("( "); at != std::string::npos; at = line.find("( ", at)) line.erase(++at, 1);
  std::printf("%s -> %s\n", line.c_str(), std::string{value}.c_str());
}

void compat::abandon(std::string_view call, std::string_view result) {
  record("set-up failed: " + std::string{call}, result);
  std::_Exit(1);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " --list | NAME\n";
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // A crash keeps the transcript up to it.
  const std::string_view argument = argv[1];
  return argument == "--list" ? list_cases() : run_case(argument);
}
