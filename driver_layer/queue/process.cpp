#include "driver_layer/queue/process.hpp"

#include <pthread.h>

#include <cstdlib>

#include "base/settings/settings.hpp"
#include "base/threads/published.hpp"
#include "driver_layer/queue/layer.hpp"
#include "driver_layer/queue/obstacles.hpp"

namespace opencudart::queue {
namespace {

// What a child leaves behind stays within reach, or a leak checker in the program would fail the child.
struct Generation {
  Queue queue;
  Generation* parent;
};

constinit std::atomic<Generation*> current = nullptr;
constinit Generation* parents = nullptr;
constinit std::atomic<const char*> early_reason = nullptr;  // From before there was a queue.

void leave_to_parent() {
  if (Generation* left = current.exchange(nullptr)) parents = left;
}

[[gnu::cold]] Queue& make_queue() {
  static constinit std::atomic<bool> watches_forks = false;
  if (!watches_forks.exchange(true)) pthread_atfork(nullptr, nullptr, leave_to_parent);

  std::unique_ptr<Generation> made{new Generation{Queue{tables().legacy}, parents}};
  if (const char* reason = layer_settings().queues ? reason_to_stand_aside(tables().version) : "")
    made->queue.stand_aside(reason);
  Generation* winner = nullptr;
  if (current.compare_exchange_strong(winner, made.get())) winner = made.release();
  if (const char* reason = early_reason) winner->queue.stand_aside(reason);
  return winner->queue;
}

}  // namespace

const Settings& layer_settings() {
  static constinit Published<const Settings> read;
  return read.get([] {
    const bool is_fast = settings::peek(settings::fast).value_or(false);
    return std::make_unique<Settings>(Settings{is_fast && !settings::read(settings::no_queue).value_or(false),
                                               settings::read(settings::sleep_on_wait).value_or(false)});
  });
}

const driver::Loaded& tables(PFN_cuGetProcAddress_v12000 get_proc_address) {
  static constinit Published<const driver::Loaded> filled;
  return filled.get([&] {
    auto loaded = std::make_unique<driver::Loaded>();
    driver::fill_tables(*loaded, get_proc_address);
    loaded->legacy.DriverGetVersion(&loaded->version);
    return loaded;
  });
}

Queue& the_queue() {
  Generation* generation = current.load(std::memory_order_acquire);
  return generation != nullptr ? generation->queue : make_queue();
}

void arrange_to_finish() {
  static constinit std::atomic<bool> is_arranged = false;
  if (!is_arranged.load(std::memory_order_relaxed) && !is_arranged.exchange(true)) {
    std::atexit([] {
      if (Generation* generation = current) generation->queue.finish();
    });
  }
}

bool is_wanted() { return layer_settings().queues || layer_settings().sleeps; }

void stand_aside(const char* reason) {
  early_reason = reason;
  if (Generation* generation = current) generation->queue.stand_aside(reason);
}

std::optional<Statistics> statistics() {
  if (!layer_settings().queues) return std::nullopt;
  Generation* generation = current;
  return generation != nullptr ? generation->queue.statistics() : Statistics{};
}

}  // namespace opencudart::queue
