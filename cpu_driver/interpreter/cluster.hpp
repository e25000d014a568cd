// Blocks that are resident together on one host thread, and can reach one another's shared memory. In an
// ordinary launch each block is a cluster of its own.
#pragma once

#include <map>
#include <typeindex>

#include "cpu_driver/interpreter/block.hpp"

namespace opencudart::cpu {

class Cluster {
 public:
  explicit Cluster(Worker& worker);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // A finished cluster may be started again, as another one.
  void start(const Extent& index);
  // Gives each warp one turn. Throws Fault.
  Block::Round run_round();
  [[nodiscard]] bool is_finished() const { return running_blocks_ == 0; }
  // Only its own threads can complete its barriers, so if all of them wait, they wait for ever.
  [[nodiscard]] bool is_stuck() const;

  // By rank.
  [[nodiscard]] std::span<const std::unique_ptr<Block>> blocks() const { return blocks_; }

  // What the observers of its blocks have in common: one of each type, made by the first that asks.
  template <typename T, typename... Arguments>
  [[nodiscard]] T& common(const Arguments&... arguments) {
    std::shared_ptr<void>& found = common_[typeid(T)];
    if (!found) found = std::make_shared<T>(arguments...);
    return *static_cast<T*>(found.get());
  }

  // Some threads have arrived at the cluster's barrier, or have exited.
  void open_barrier_if_complete();
  void note_arrival() { has_arrivals_ = true; }
  [[nodiscard]] bool has_arrivals() const { return has_arrivals_; }

 private:
  const Grid& grid_;
  std::map<std::type_index, std::shared_ptr<void>> common_;
  std::vector<std::unique_ptr<Block>> blocks_;
  Mask running_blocks_ = 0;
  bool has_arrivals_ = false;
};

}  // namespace opencudart::cpu
