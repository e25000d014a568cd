// What the examples in docs/reference/driver-layer.md take as given.
#pragma once

#include "driver_layer/tests/fixture.hpp"

struct Given {
  Context context = primary();
  Stream stream = *Stream::create(context);
  std::string fatbin = built_file("kernels.fatbin");
  Module code = *Module::load_file(context, fatbin);
  Kernel add = *code.kernel("add");

  // For the page's "needs" comments.
  [[nodiscard]] static bool has_a_gpu() { return on_gpu(); }
  [[nodiscard]] bool has_tensor_maps() const { return *context.device()->get(attribute::has_tensor_maps); }
};

#undef assert
#define assert(...) CHECK(static_cast<bool>(__VA_ARGS__))
