// How much time the compiler may take from a program, which may end before its compiled code has repaid any.
#pragma once

#include <chrono>

namespace opencudart::cpu::jit {

using Seconds = std::chrono::duration<double>;

// It may spend a twenty-fifth of the program's CPU time, what compiled code has saved, and all of a core that
// is spare.
class Budget {
 public:
  explicit Budget(int cores) : cores_(cores) {}

  // Both are totals so far.
  void update(Seconds cpu_time_of_program, Seconds saved) { earned_ = share * cpu_time_of_program + saved; }

  // A core that was spare may not stay so, and the debt for such a mistake is paid before the next.
  [[nodiscard]] bool allows(Seconds cost) const {
    return earned_ - spent_ >= (has_spare_core_ ? Seconds{} : cost);
  }

  void note_wait(Seconds wall_time, Seconds cpu_time_of_program, bool is_machine_full) {
    has_spare_core_ = !is_machine_full && cores_ - cpu_time_of_program / wall_time > 0.6;
  }

  void note_work(Seconds wall_time, Seconds cpu_time_of_compiler) {
    has_spare_core_ = has_spare_core_ && cpu_time_of_compiler > 0.9 * wall_time;
    if (!has_spare_core_) spent_ += cpu_time_of_compiler;
  }

 private:
  static constexpr double share = 0.04;

  int cores_;
  Seconds earned_{};
  Seconds spent_{};
  bool has_spare_core_ = false;
};

}  // namespace opencudart::cpu::jit
