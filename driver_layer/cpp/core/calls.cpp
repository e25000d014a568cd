#include "driver_layer/cpp/core/calls.hpp"

#include "driver_layer/loader/loader.hpp"

namespace opencudart::driver::detail {

constinit Published<const Started> the_started;

const Started& start() {
  const Loaded& loaded = load();
  switch (loaded.outcome) {
    case Loaded::Outcome::absent: refuse(CUDA_ERROR_NO_DEVICE, {loaded.problem});
    case Loaded::Outcome::stub: refuse(CUDA_ERROR_STUB_LIBRARY, {loaded.problem});
    case Loaded::Outcome::ready: break;
  }
  call_of("cuInit", loaded.legacy.Init)(0);

  auto starting = std::make_unique<Started>(Started{.table = loaded.legacy});
#define X(name, version) starting->more.name = OPENCUDART_FIND(loaded.legacy, name, version);
#include "driver_layer/cpp/core/more_functions.inc"
#undef X
  return the_started.publish(std::move(starting));
}

void fail(const char* call, CUresult code, std::initializer_list<Word> reason) {
  throw Error{code, sentence(reason), call};
}

}  // namespace opencudart::driver::detail
