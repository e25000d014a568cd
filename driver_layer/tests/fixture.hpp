// What the tests share: a context with their kernels, checks on results, skips, and child processes.
#pragma once

#include <doctest/doctest.h>

#include "opencudart/driver.hpp"

using namespace opencudart::driver;

using Ints = std::vector<int>;

// The first device's primary context, and kernels.cu in it. They are made again after a reset.
const Context& primary();
Kernel kernel(const std::string& name);

// A file that was built beside the test program.
std::string built_file(const std::string& name);
std::string contents_of(const std::string& path);

Ints counting(std::size_t count, int first = 0);
DeviceBuffer<int> counting_buffer(std::size_t count, int first = 0);
Result<> add_to(const DeviceSlice<int>& data, int amount, StreamRef stream = {});
CUcontext current_raw();

bool on_gpu();
std::size_t device_count();
void note_skip(const char* need);

// Runs a case of the suite "child" in a new process, which gets `parcel` from receive(). Returns its status.
int run_child(const std::string& name, std::span<const std::byte> parcel = {}, const char* setting = nullptr);
void receive(std::span<std::byte> parcel);

template <typename T>
std::string problem_of(const Result<T>& result) {
  return result ? "" : result.error().what();
}

// Empty if the result is an error from that call, with that code, whose message has those words.
template <typename T>
std::string mismatch(const Result<T>& result, const char* call, CUresult code, const char* words) {
  if (result) return "success";
  const std::string message = problem_of(result);
  const bool matches =
      result.code() == code && result.error().call() == call && message.find(words) != message.npos;
  return matches ? "" : message;
}

#define OK(...) REQUIRE(problem_of(__VA_ARGS__) == "")
#define FAILS(result, call, code, words) CHECK(mismatch(result, call, code, words) == "")

// Before the driver saw it.
#define REFUSED(result, words) FAILS(result, "", CUDA_ERROR_INVALID_VALUE, words)

// Leaves the case, which is then counted and listed as skipped.
#define SKIP_UNLESS(condition, need) \
  if (const bool is_met = (condition); !is_met) return note_skip(need)
#define SKIP_UNLESS_GPU() SKIP_UNLESS(on_gpu(), "a GPU")

#define CHILD_CASE(name) TEST_CASE((name) * doctest::test_suite("child") * doctest::skip())
