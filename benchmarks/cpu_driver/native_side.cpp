// Runs the plain C++ kernels on the calling thread.
#include <algorithm>

#include "benchmarks/cpu_driver/kernels.hpp"
#include "benchmarks/cpu_driver/side.hpp"

namespace bench {
namespace {

class BoundNativeKernel final : public BoundKernel {
 public:
  BoundNativeKernel(std::string_view name, const Workload& workload)
      : kernel_(native_kernel(name)), copies_(workload.arguments), arrays_(copies_.size()) {
    for (std::size_t i = 0; i < copies_.size(); ++i) {
      arrays_[i] = copies_[i].words.data();
      addresses_.push_back(copies_[i].kind == Argument::Kind::scalar ? arrays_[i] : &arrays_[i]);
    }
  }

  void write(std::size_t argument, const Words& words) override {
    std::ranges::copy(words, copies_[argument].words.begin());
  }
  void read(std::size_t argument, Words& words) override { words = copies_[argument].words; }
  void launch_and_wait() override { kernel_(addresses_.data()); }

 private:
  NativeKernel kernel_;
  std::vector<Argument> copies_;
  std::vector<void*> arrays_;
  std::vector<void*> addresses_;
};

}  // namespace

Side native_side() {
  return {"C++", "one thread, -O2, compiler " __VERSION__,
          [](std::string_view name, const Workload& workload) {
            return std::make_unique<BoundNativeKernel>(name, workload);
          }};
}

}  // namespace bench
