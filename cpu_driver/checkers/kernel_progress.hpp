// Tells `opencudart check` which kernel runs, and how many of its blocks have started, for its status line.
#pragma once

#include "base/findings/progress.hpp"
#include "cpu_driver/interpreter/launch.hpp"
#include "cpu_driver/interpreter/observer.hpp"

namespace opencudart::cpu::checkers {

// It lasts as long as the launch.
class KernelProgress {
 public:
  KernelProgress(std::string_view name, const Extent& grid);
  KernelProgress(const KernelProgress&) = delete;
  KernelProgress& operator=(const KernelProgress&) = delete;
  ~KernelProgress();

  [[nodiscard]] std::unique_ptr<Observer> make_block_counter() const;

 private:
  class BlockCounter;

  [[nodiscard]] bool is_the_last() const;

  findings::Progress* shared_;
  uint64_t number_ = 0;
};

}  // namespace opencudart::cpu::checkers
