// How the benchmarks compare. The sides take turns, a batch at a time and in changing order, so that drift in
// the machine falls on each alike.
#pragma once

#include <benchmark/benchmark.h>
#include <cuda.h>

#include <chrono>
#include <functional>

#include "benchmarks/runtime/runtime_under_test.hpp"

// Each has the first device's primary context current.
const RuntimeUnderTest& nvidia();
const RuntimeUnderTest& ours();
const RuntimeUnderTest& ours_fast();    // With OPENCUDART_FAST=1.
const RuntimeUnderTest& ours_traced();  // With OPENCUDART_TRACE set to a file.

// Runs a batch, and returns the nanoseconds that one item of it took.
using Side = std::function<double()>;

// Reports each side's median, and the ratios. The floor, which may be empty, is the least that the work can
// cost.
void comparison(benchmark::State& state, const Side& floor,
                const std::function<Side(const RuntimeUnderTest&)>& side_of,
                const RuntimeUnderTest& challenger = ours());

void check(int result);

// Waiting for a context costs more with each stream that it has, so no benchmark may leave one behind.
class Stream {
 public:
  Stream() { check(cuStreamCreate(&handle_, CU_STREAM_NON_BLOCKING)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cuStreamDestroy(handle_); }

  operator CUstream() const { return handle_; }

 private:
  CUstream handle_ = nullptr;
};

template <typename Work>
double nanoseconds_each(int count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) work();
  return std::chrono::duration<double, std::nano>{std::chrono::steady_clock::now() - start}.count() / count;
}

// The mean of what the threads return, when all are started together.
double on_threads(int count, const std::function<double(int)>& work);
