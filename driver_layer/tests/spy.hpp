// Watches, or fails, one driver function for a scope, by standing in its place in the table.
#pragma once

#include <new>

#include "driver_layer/cpp/core/calls.hpp"
#include "driver_layer/loader/loader.hpp"

// The loader's table, which the runtime uses too, and the API's further functions.
inline const opencudart::driver::Driver& table() { return opencudart::driver::load().legacy; }
inline const auto& more() { return opencudart::driver::detail::started().more; }

// `use` tells apart two spies on functions of one type.
template <int use, typename... Parameters>
class Spy {
 public:
  using Function = CUresult (*)(Parameters...);

  explicit Spy(const Function& entry) : entry_{const_cast<Function&>(entry)}, real_{entry} {
    self_ = this;
    entry_ = stand_in;
  }
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy() { entry_ = real_; }

  mutable int calls = 0;
  mutable int successes = 0;
  mutable CUcontext context = nullptr;  // The current one, at the last call.
  CUresult answer = CUDA_SUCCESS;       // Any other is given in the driver's place.
  bool throws = false;                  // As making the Error does when the host has no memory.

 private:
  static CUresult stand_in(Parameters... parameters) {
    ++self_->calls;
    table().CtxGetCurrent(&self_->context);
    if (self_->throws) throw std::bad_alloc{};
    const CUresult result = self_->answer != CUDA_SUCCESS ? self_->answer : self_->real_(parameters...);
    self_->successes += result == CUDA_SUCCESS ? 1 : 0;
    return result;
  }

  static inline Spy* self_ = nullptr;
  Function& entry_;
  Function real_;
};

template <int use, typename... Parameters>
Spy<use, Parameters...> spy_on(CUresult (*const& entry)(Parameters...)) {
  return Spy<use, Parameters...>{entry};
}

#define SPY(entry) spy_on<__COUNTER__>(entry)
