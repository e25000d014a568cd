// The functions whose arguments the layer reads: those that it queues, and the waits that it sleeps in.
#pragma once

#include <span>

#include "driver_layer/loader/loader.hpp"

namespace opencudart::queue {

struct TypedFunction {
  const char* exported;
  void* (*drivers)(const driver::Loaded& tables);
  void* ours;
};

std::span<const TypedFunction> typed_functions();

}  // namespace opencudart::queue
