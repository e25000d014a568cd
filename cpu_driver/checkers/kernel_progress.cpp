#include "cpu_driver/checkers/kernel_progress.hpp"

#include "base/findings/log.hpp"
#include "base/settings/settings.hpp"

namespace opencudart::cpu::checkers {
namespace {

findings::Progress* shared_progress() {
  static findings::Progress* const progress =
      findings::Progress::in_log(std::string{settings::detail::text_of(findings::log_variable)}.c_str());
  return progress;
}

}  // namespace

class KernelProgress::BlockCounter final : public Observer {
 public:
  explicit BlockCounter(const KernelProgress& kernel) : kernel_{kernel} {}

  void starting() override {
    if (kernel_.is_the_last()) ++kernel_.shared_->blocks_started;
  }

 private:
  const KernelProgress& kernel_;
};

KernelProgress::KernelProgress(std::string_view name, const Extent& grid) : shared_{shared_progress()} {
  if (shared_ == nullptr) return;
  number_ = ++shared_->kernels;
  for (size_t index = 0; index < shared_->name.size(); ++index)
    shared_->name[index].store(index < name.size() ? name[index] : '\0', std::memory_order_relaxed);
  shared_->blocks_started = 0;
  shared_->blocks = uint64_t{grid[0]} * grid[1] * grid[2];
}

KernelProgress::~KernelProgress() {
  if (is_the_last()) shared_->blocks = 0;
}

std::unique_ptr<Observer> KernelProgress::make_block_counter() const {
  return std::make_unique<BlockCounter>(*this);
}

bool KernelProgress::is_the_last() const { return shared_ != nullptr && shared_->kernels == number_; }

}  // namespace opencudart::cpu::checkers
