// A generator: its options, its lanes, and the order in which they fill an output.
//
// The lanes take turns. As in NVIDIA's, their states are in device memory and move when the work runs, while
// the host keeps whose turn is next. So each replay of a captured call gives new numbers.
#pragma once

#include <curand.h>

#include <algorithm>
#include <memory>

#include "cpu_libraries/common/work.hpp"
#include "cpu_libraries/rand/engines.hpp"

namespace opencudart::libraries::rand {

enum class Algorithm { xorwow, mrg32k3a, philox };

// Where the next result comes from.
struct Cursor {
  size_t lane = 0;
  size_t taken = 0;  // Of that lane's turn. Only Philox's can be left unfinished.
};

template <typename Engine, typename Distribution>
inline constexpr size_t results_per_draw = std::tuple_size_v<std::invoke_result_t<Distribution, Engine&>>;

template <typename Engine, typename Distribution>
inline constexpr size_t results_per_turn =
    std::max<size_t>(Engine::words_per_turn, results_per_draw<Engine, Distribution>);

// A lane moves only when its turn is finished, so the next call computes an unfinished one again.
template <typename Engine, typename Distribution, typename T>
void fill(std::span<Engine> lanes, Cursor cursor, const Distribution& distribution, std::span<T> output) {
  while (!output.empty()) {
    Engine lane = lanes[cursor.lane];
    std::array<T, results_per_turn<Engine, Distribution>> turn;
    for (T* place = turn.begin(); place != turn.end();)
      place = std::ranges::copy(distribution(lane), place).out;
    const auto rest = std::span<const T>{turn}.subspan(std::min<size_t>(cursor.taken, turn.size()));
    const size_t count = std::min(rest.size(), output.size());
    std::copy_n(rest.begin(), count, output.begin());
    output = output.subspan(count);
    if (cursor.taken + count == turn.size()) lanes[cursor.lane] = lane;
    cursor = {cursor.lane + 1 == lanes.size() ? 0 : cursor.lane + 1, 0};
  }
}

class Generator {
 public:
  Generator(Algorithm algorithm, bool is_on_host);
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  ~Generator();

  void set_stream(CUstream stream) { stream_ = stream; }
  void set_seed(uint64_t seed);
  void set_offset(uint64_t offset);
  void set_ordering(curandOrdering_t ordering);

  // Seeds the lanes, and skips to the offset.
  void start();

  // The distribution is made from `parameters` when the work runs, so it may own memory.
  template <typename Distribution, typename T, typename... Parameters>
  void generate(T* output, size_t count, Parameters... parameters) {
    with_lanes([&]<typename Engine>(std::span<Engine> lanes) {
      constexpr size_t width = results_per_turn<Engine, Distribution>;
      require(Engine::words_per_turn > 1 || count % width == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE,
              "{} results were asked for, and they come in pairs", count);
      if (count == 0) return;
      if (!is_started_) start();
      if (is_on_host()) {
        fill(lanes, cursor_, Distribution{parameters...}, std::span{&required(output), count});
      } else {
        launch(stream_, [=, cursor = cursor_](const Device& device) {
          // A GPU stores a pair at once, and faults likewise.
          if (Engine::words_per_turn == 1 && width == 2 &&
              reinterpret_cast<uintptr_t>(output) % (2 * sizeof(T)) != 0)
            device.fail("outputPtr is not aligned to a pair of results");
          const auto extent = static_cast<int64_t>(std::min<size_t>(count, INT64_MAX));
          const std::span<T> results = device.array("outputPtr", Use::write, output, extent);
          fill(device.array("generator", Use::update, lanes.data(), std::ssize(lanes)), cursor,
               Distribution{parameters...}, results);
        });
      }
      advance(count, width);
    });
  }

 private:
  [[nodiscard]] bool is_on_host() const { return host_lanes_ != nullptr; }
  [[nodiscard]] size_t lane_count() const;
  void advance(size_t results, size_t results_in_turn);

  template <typename Visitor>
  void with_lanes(const Visitor& visit) const {
    switch (algorithm_) {
      case Algorithm::xorwow: return visit(std::span{static_cast<Xorwow*>(lanes_), lane_count()});
      case Algorithm::mrg32k3a: return visit(std::span{static_cast<Mrg32k3a*>(lanes_), lane_count()});
      case Algorithm::philox: return visit(std::span{static_cast<Philox*>(lanes_), lane_count()});
    }
  }

  Algorithm algorithm_;
  std::unique_ptr<std::byte[]> host_lanes_;
  void* lanes_ = nullptr;  // The host's or the device's address.
  CUstream stream_ = nullptr;
  curandOrdering_t ordering_ = CURAND_ORDERING_PSEUDO_DEFAULT;
  uint64_t seed_ = 0;
  uint64_t offset_ = 0;
  Cursor cursor_;
  bool is_started_ = false;
};

Generator& generator_of(curandGenerator_t handle);

}  // namespace opencudart::libraries::rand
