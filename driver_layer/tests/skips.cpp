// Gives each case a time limit, and ends the run with a list of the cases that this machine cannot run.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "driver_layer/tests/fixture.hpp"

namespace {

constexpr unsigned patience_seconds = 60;

struct Tally {
  std::string running;
  std::vector<std::string> skipped;
};

Tally& tally() {
  static Tally it;
  return it;
}

struct Listener : doctest::IReporter {
  explicit Listener(const doctest::ContextOptions& options) : is_child{options.minimal} {}

  void test_case_start(const doctest::TestCaseData& test) override {
    tally().running = std::string{test.m_test_suite} + "/" + test.m_name;
    alarm(patience_seconds);
  }

  void test_run_end(const doctest::TestRunStats& run) override {
    // A misspelt filter, above all a child's, must not pass for success.
    if (run.numTestCasesPassingFilters == 0) std::_Exit(2);
    if (is_child) return;
    for (const std::string& line : tally().skipped) std::printf("skipped %s\n", line.c_str());
    std::printf("%zu cases ran, %zu were skipped\n", run.numTestCasesPassingFilters - tally().skipped.size(),
                tally().skipped.size());
  }

  void report_query(const doctest::QueryData& /*unused*/) override {}
  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*unused*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*unused*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*unused*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*unused*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*unused*/) override {}
  void log_message(const doctest::MessageData& /*unused*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*unused*/) override {}

  bool is_child;
};

}  // namespace

REGISTER_LISTENER("skips", 1, Listener);

void note_skip(const char* need) { tally().skipped.push_back(tally().running + ": needs " + need); }
