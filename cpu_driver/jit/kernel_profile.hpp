// Where a kernel spends its interpreted time, and the regions that have been compiled for those places.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "cpu_driver/jit/translate/routine_flow.hpp"

namespace opencudart::cpu::jit {

// Where lanes start to run, and in what company.
struct Start {
  uint32_t op = 0;
  uint32_t stop = 0;
  bool has_all_lanes = true;
  Layout layout;

  bool operator==(const Start&) const = default;
};

// The atomics may be read at any time. The profile's lock guards the rest.
struct Site {
  const Start start;
  Site* const next;  // Of the same op.
  std::atomic<const CompiledRegion*> region = nullptr;
  std::atomic<uint32_t> heat = 0;
  std::atomic<int> samples_wanted = 0;
  std::optional<AffineRegisters> affine;
  std::set<uint32_t> wrong_guesses;
  int compilations = 0;
};

// All of the kernel's launches and workers share it. It may outlive the kernel while a region is being
// compiled.
class KernelProfile : public std::enable_shared_from_this<KernelProfile> {
 public:
  // A worker charges the start of whatever it is interpreting each time it has done so many ops.
  static constexpr int32_t ops_per_charge = 2048;

  // An eager one compiles each region at its first start, and waits for it.
  KernelProfile(const Code& code, std::weak_ptr<const Program> owner, bool is_eager);

  [[nodiscard]] bool is_eager() const { return is_eager_; }
  // From an op to the next that may jump or schedule, both counted.
  [[nodiscard]] size_t stretch_from(uint32_t op) const { return stretches_[op]; }
  [[nodiscard]] uint32_t window_of(uint32_t op) const { return windows_[op]; }
  [[nodiscard]] size_t window_count() const { return window_count_; }

  [[nodiscard]] bool has_sites(uint32_t op) const {
    return sites_[op].load(std::memory_order_relaxed) != nullptr;
  }
  [[nodiscard]] Site* find(const Start& start) const {
    Site* site = sites_[start.op].load(std::memory_order_acquire);
    while (site != nullptr && site->start != start) site = site->next;
    return site;
  }

  void charge(const Start& start);
  // Learns from lanes that are at the site, with their rows current. It compiles if it is time.
  void sample(Site& site, const Frame& frame, Mask lanes);
  // Asks for the site's region to be compiled again: for other shapes, and without the guess at an op.
  void revise(Site& site, std::optional<uint32_t> wrong_guess);

 private:
  class Compilation;

  [[nodiscard]] bool may_compile(const Site& site) const;
  const RoutineFlow* flow_of(const Routine& routine);
  void compile(Site& site, const RoutineFlow& flow);

  const std::weak_ptr<const Program> owner_;
  const bool is_eager_;
  std::vector<uint32_t> stretches_;
  std::vector<uint32_t> windows_;
  size_t window_count_ = 0;
  std::vector<std::atomic<Site*>> sites_;

  std::mutex mutex_;
  std::deque<Site> all_sites_;
  std::deque<CompiledRegion> regions_;  // A region that has been replaced may still be running.
  std::map<uint32_t, RoutineFlow> flows_;
  // A region takes over the sites inside it, so none of them is compiled while it is on its way. Which those
  // are is not known until it has been translated.
  std::atomic<bool> is_translating_ = false;
  std::vector<std::atomic<uint32_t>> regions_on_their_way_;  // For each op.
};

}  // namespace opencudart::cpu::jit
