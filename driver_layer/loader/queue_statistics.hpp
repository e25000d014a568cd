// What the launch queue has done, for --stats.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>

namespace opencudart::queue {

struct Statistics {
  struct Waits {
    size_t count = 0;
    std::chrono::nanoseconds time{};
  };

  size_t queued = 0;
  size_t direct = 0;    // Calls of the same kinds that went to the driver on the caller's thread.
  size_t replayed = 0;  // Of the queued ones.
  size_t graph_launches = 0;
  size_t graphs = 0;                        // Instantiated.
  std::map<std::string_view, Waits> waits;  // By the function that found the queue not empty.
  std::string_view stood_aside_since;       // The latest reason, if there was any.
};

// Nothing unless the queue was asked for. Null in a library that has no queue.
[[gnu::weak, gnu::visibility("hidden")]] std::optional<Statistics> statistics();

}  // namespace opencudart::queue
