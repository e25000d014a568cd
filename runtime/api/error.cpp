// Error handling.
#include "base/text/error_texts.hpp"
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// A text needs no driver, but asking for one starts it, and a program that mixes the two APIs can rely on
// that.
ErrorText look_up(cudaError_t error) {
  serve_caller();
  if (started_driver() == nullptr) start_unrecorded();
  return text_of(error);
}

}  // namespace

cudaError_t cudaGetLastError() {
  return enter_unrecorded(OPENCUDART_CALL(ReadsLastError{}), [] { return take_last_error(); });
}

cudaError_t cudaPeekAtLastError() {
  return enter_unrecorded(OPENCUDART_CALL(ReadsLastError{}), [] { return peek_last_error(); });
}

const char* cudaGetErrorName(cudaError_t error) { return look_up(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return look_up(error).description; }
