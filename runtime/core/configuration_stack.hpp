// Where <<<>>> leaves its configuration while the kernel's arguments are evaluated.
#pragma once

#include <driver_types.h>

#include <memory>

namespace opencudart::runtime {

// A stack, because an argument may launch a kernel in turn. Only such nested launches go to the heap.
//
// Each value is read in the very pieces that it was written in. A read that spans two recent writes must wait
// for every write before them, and among those is the last launch's slow one to the device.
class ConfigurationStack {
 public:
  void push(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    if (filled_) [[unlikely]]
      nest();
    grid_ = grid;
    block_ = block;
    shared_bytes_ = shared_bytes;
    stream_ = stream;
    filled_ = true;
  }

  [[nodiscard]] bool empty() const { return !filled_; }

  void pop(dim3& grid, dim3& block, size_t& shared_bytes, cudaStream_t& stream) {
    grid = grid_;
    block = block_;
    shared_bytes = shared_bytes_;
    stream = stream_;
    filled_ = false;
    if (outer_ != nullptr) [[unlikely]]
      unnest();
  }

 private:
  [[gnu::noinline]] void nest() { outer_ = new ConfigurationStack{*this}; }
  [[gnu::noinline]] void unnest() { *this = *std::unique_ptr<ConfigurationStack>{outer_}; }

  dim3 grid_;
  bool filled_ = false;
  dim3 block_;
  size_t shared_bytes_ = 0;
  cudaStream_t stream_ = nullptr;
  ConfigurationStack* outer_ = nullptr;
};

}  // namespace opencudart::runtime
