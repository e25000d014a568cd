#include "cpu_libraries/rand/generator.hpp"

namespace opencudart::libraries::rand {
namespace {

template <typename Engine>
void start_lanes(std::span<Engine> lanes, uint64_t seed, uint64_t turns) {
  Engine::start(lanes, seed, turns / lanes.size());
  for (Engine& lane : lanes.first(turns % lanes.size())) {
    for (unsigned word = 0; word < Engine::words_per_turn; ++word) lane.next();
  }
}

}  // namespace

// No ordering has more lanes than the default.
Generator::Generator(Algorithm algorithm, bool is_on_host) : algorithm_(algorithm) {
  size_t bytes = 0;
  with_lanes([&]<typename Engine>(std::span<Engine> /*lanes*/) { bytes = lane_count() * sizeof(Engine); });
  if (is_on_host) {
    host_lanes_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
    lanes_ = host_lanes_.get();
  } else {
    CUdeviceptr address = 0;
    use_context();
    check(cuMemAlloc(&address, bytes));
    lanes_ = reinterpret_cast<void*>(address);
  }
}

// The free waits for the work. It fails only if the context has gone, and the memory with it.
Generator::~Generator() {
  if (!is_on_host()) cuMemFree(reinterpret_cast<CUdeviceptr>(lanes_));
}

// From the manual's section on orderings.
size_t Generator::lane_count() const {
  if (algorithm_ == Algorithm::philox) return 65536;
  return algorithm_ == Algorithm::mrg32k3a && ordering_ != CURAND_ORDERING_PSEUDO_LEGACY ? 81920 : 4096;
}

void Generator::set_seed(uint64_t seed) {
  if (seed != seed_) is_started_ = false;
  seed_ = seed;
}

void Generator::set_offset(uint64_t offset) {
  is_started_ = false;
  offset_ = offset;
  cursor_ = {};
}

void Generator::set_ordering(curandOrdering_t ordering) {
  if (ordering == CURAND_ORDERING_PSEUDO_SEEDED && algorithm_ == Algorithm::xorwow)
    unsupported("CURAND_ORDERING_PSEUDO_SEEDED");
  // The dynamic ordering is whatever suits the device, so ours is the default one.
  require(ordering == CURAND_ORDERING_PSEUDO_DEFAULT || ordering == CURAND_ORDERING_PSEUDO_BEST ||
              ordering == CURAND_ORDERING_PSEUDO_LEGACY ||
              (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && !is_on_host()),
          CURAND_STATUS_OUT_OF_RANGE, "the generator has no ordering {}", static_cast<int>(ordering));
  if (ordering != ordering_) is_started_ = false;
  ordering_ = ordering;
}

void Generator::start() {
  with_lanes([&]<typename Engine>(std::span<Engine> lanes) {
    const uint64_t turns = offset_ / Engine::words_per_turn;
    if (is_on_host()) {
      start_lanes(lanes, seed_, turns);
    } else {
      launch(stream_, [=, seed = seed_](const Device& device) {
        start_lanes(device.array("generator", Use::write, lanes.data(), std::ssize(lanes)), seed, turns);
      });
    }
    // With no offset to skip to, NVIDIA's Philox stays as far into a turn as it was.
    cursor_ = {turns % lanes.size(), offset_ == 0 ? cursor_.taken : offset_ % Engine::words_per_turn};
  });
  is_started_ = true;
}

// A new seed goes on from the offset that calls have reached. NVIDIA's adds turns to it, though Philox's
// offset counts words.
void Generator::advance(size_t results, size_t results_in_turn) {
  const size_t turns = (cursor_.taken + results) / results_in_turn;
  cursor_ = {(cursor_.lane + turns) % lane_count(), (cursor_.taken + results) % results_in_turn};
  offset_ += turns;
}

Generator& generator_of(curandGenerator_t handle) {
  require(handle != nullptr, CURAND_STATUS_NOT_INITIALIZED, "the generator is null");
  return *reinterpret_cast<Generator*>(handle);
}

}  // namespace opencudart::libraries::rand
