// Tests that each have a process, since a fault lasts, and arrays that the host can see.
#pragma once

#include <algorithm>

#include "cpu_driver/api/tests/fresh_process.hpp"

// The body is a member of Fixture. It passes if no check fails and the process prints `report`.
#define ISOLATED_TEST(Fixture, name, report) ISOLATED_TEST_AS(DOCTEST_ANONYMOUS(Test), Fixture, name, report)
// NOLINTBEGIN(bugprone-macro-parentheses): Test is a name.
#define ISOLATED_TEST_AS(Test, Fixture, name, report)                                            \
  namespace {                                                                                    \
  struct Test : Fixture {                                                                        \
    void body();                                                                                 \
  };                                                                                             \
  }                                                                                              \
  TEST_CASE(name) {                                                                              \
    const std::string output = fresh::output_of({}, [] {                                         \
      fresh::start();                                                                            \
      Test{}.body();                                                                             \
      std::cout << "finished";                                                                   \
    });                                                                                          \
    CHECK_MESSAGE((output.ends_with("finished") && !fresh::mentions(output, "is NOT correct") && \
                   fresh::mentions(output, report)),                                             \
                  output);                                                                       \
  }                                                                                              \
  void Test::body()
// NOLINTEND(bugprone-macro-parentheses)

template <typename T>
T* device_array(size_t count, T value = {}) {
  CUdeviceptr address = 0;
  MUST(cuMemAllocManaged(&address, count * sizeof(T), CU_MEM_ATTACH_GLOBAL));
  std::fill_n(reinterpret_cast<T*>(address), count, value);
  return reinterpret_cast<T*>(address);
}
