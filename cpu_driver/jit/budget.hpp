// How much time the compiler may take from a program, which may end before its compiled code has repaid any.
#pragma once

#include <chrono>

namespace opencudart::cpu::jit {

using Seconds = std::chrono::duration<double>;

// It may spend a twentieth of the cores' time, what compiled code has saved, and all of a core that is spare.
class Budget {
 public:
  explicit Budget(int cores) : cores_(cores) {}

  // Both are totals since the program's first launch.
  void update(Seconds elapsed, Seconds saved) { earned_ = elapsed * share * cores_ + saved; }

  // A core that was spare may not stay so, and the debt for such a mistake is paid before the next.
  [[nodiscard]] bool allows(Seconds cost) const {
    return earned_ - spent_ >= (has_spare_core_ ? Seconds{} : cost);
  }

  void note_wait(Seconds wall_time, Seconds cpu_time_of_program) {
    has_spare_core_ = cores_ - cpu_time_of_program / wall_time > 0.6;
  }

  void note_work(Seconds wall_time, Seconds cpu_time_of_compiler) {
    has_spare_core_ = has_spare_core_ && cpu_time_of_compiler > 0.9 * wall_time;
    if (!has_spare_core_) spent_ += cpu_time_of_compiler;
  }

 private:
  static constexpr double share = 0.05;

  int cores_;
  Seconds earned_{};
  Seconds spent_{};
  bool has_spare_core_ = false;
};

}  // namespace opencudart::cpu::jit
