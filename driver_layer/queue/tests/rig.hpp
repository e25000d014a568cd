// The queue over the CPU driver, with a gate before the driver that lets a test build a backlog.
#pragma once

#include <atomic>
#include <chrono>
#include <utility>

#include "cpu_driver/api/tests/fresh_process.hpp"
#include "driver_layer/loader/driver.hpp"
#include "driver_layer/loader/queue_statistics.hpp"

namespace rig {

using namespace std::chrono_literals;
using fresh::show;

// These are the layer's. The functions of cuda.h go past it.
extern opencudart::driver::Driver cu;
extern opencudart::driver::Driver per_thread;

// What the driver does, when the queue calls it.
extern std::atomic<CUresult> launch_failure;
extern std::atomic<std::chrono::milliseconds> graph_launch_time;
extern std::atomic<int> executable_graphs;
extern std::atomic<int> queries;
extern std::atomic<CUfunction> in_clusters_of_two;

// What `body` prints, in a process of its own where the layer is in place and a context is current.
std::string output_of(const std::function<void()>& body, fresh::Environment environment = {});

opencudart::queue::Statistics statistics();

// A word on the device whose value depends on the order of the steps taken on it, and the same on the host.
struct Tally {
  explicit Tally(CUstream in = nullptr);

  CUresult launch(unsigned amount, unsigned grid = 1, unsigned block = 1) const;
  void step(unsigned amount, unsigned grid = 1);
  void note(unsigned amount, unsigned grid = 1) { expected = expected * 31 + amount + grid; }
  [[nodiscard]] const char* verdict() const;

  CUfunction kernel = nullptr;
  CUdeviceptr word = 0;
  CUstream stream;
  unsigned expected = 0;
};

// Takes steps until one is queued, and has the submitter stop at it. So all further calls form a backlog.
void hold(Tally& tally);
void release();
void release_soon();

// Shows whether the call was queued.
void show_queued(const std::function<CUresult()>& call);

}  // namespace rig
