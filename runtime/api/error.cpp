// Error handling, and the driver's error log.
#include "runtime/api/gate.hpp"
#include "runtime/core/error_texts.hpp"

using namespace opencudart::runtime;

namespace {

// A text needs no driver, but asking for one starts it, and a program that mixes the two APIs can rely on
// that.
ErrorText look_up(cudaError_t error) {
  process();
  return text_of(error);
}

}  // namespace

cudaError_t cudaGetLastError() {
  return enter_unrecorded(OPENCUDART_CALL(), [] { return take_last_error(); });
}

cudaError_t cudaPeekAtLastError() {
  return enter_unrecorded(OPENCUDART_CALL(), [] { return peek_last_error(); });
}

const char* cudaGetErrorName(cudaError_t error) { return look_up(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return look_up(error).description; }

cudaError_t cudaLogsRegisterCallback(cudaLogsCallback_t callbackFunc, void* userData,
                                     cudaLogsCallbackHandle* callback_out) {
  return enter<Needs::context>(OPENCUDART_CALL(callbackFunc, userData, callback_out), [&](const Driver& cu) {
    return cu.LogsRegisterCallback(as_driver(callbackFunc), userData, callback_out);
  });
}

cudaError_t cudaLogsUnregisterCallback(cudaLogsCallbackHandle callback) {
  return enter<Needs::context>(OPENCUDART_CALL(callback),
                               [&](const Driver& cu) { return cu.LogsUnregisterCallback(callback); });
}

cudaError_t cudaLogsCurrent(cudaLogIterator* iterator_out, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(iterator_out, flags),
                               [&](const Driver& cu) { return cu.LogsCurrent(iterator_out, flags); });
}

cudaError_t cudaLogsDumpToFile(cudaLogIterator* iterator, const char* pathToFile, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(iterator, pathToFile, flags), [&](const Driver& cu) {
    return cu.LogsDumpToFile(iterator, pathToFile, flags);
  });
}

cudaError_t cudaLogsDumpToMemory(cudaLogIterator* iterator, char* buffer, size_t* size, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(iterator, buffer, size, flags), [&](const Driver& cu) {
    return cu.LogsDumpToMemory(iterator, buffer, size, flags);
  });
}
