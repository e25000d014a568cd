// From PTX text to a checked result. The * throws a call's error, as value() does.
#include <cstdio>
#include <opencudart/driver.hpp>

constexpr const char* ptx = R"(.version 7.0 .target sm_75 .address_size 64
.entry square(.param .u64 data) {
  .reg .u32 i, x;  .reg .u64 p;
  ld.param.u64 p, [data];  mov.u32 i, %tid.x;   mad.wide.u32 p, i, 4, p;
  ld.u32 x, [p];           mul.lo.u32 x, x, x;  st.u32 [p], x;
})";

int main() try {
  using namespace opencudart::driver;
  const Context context = *Context::primary(*Device::best());
  const Kernel square = *Module::load(context, ptx)->kernel("square");
  const auto numbers = *DeviceBuffer<int>::from(context, std::vector{1, 2, 3, 4});
  launch(square, {.grid = 1, .block = numbers.size()}, numbers).value();

  const bool right = *numbers.to_vector() == std::vector{1, 4, 9, 16};
  std::printf("%s on %s\n", right ? "right" : "WRONG", context.device()->name()->c_str());
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
