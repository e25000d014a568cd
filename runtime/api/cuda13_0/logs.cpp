// The driver's error log.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaLogsRegisterCallback(cudaLogsCallback_t callbackFunc, void* userData,
                                     cudaLogsCallbackHandle* callback_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(callbackFunc, userData, Out{callback_out}), [&](const Driver& cu) {
        return cu.LogsRegisterCallback(as_driver(callbackFunc), userData, callback_out);
      });
}

cudaError_t cudaLogsUnregisterCallback(cudaLogsCallbackHandle callback) {
  return enter<Needs::context>(OPENCUDART_CALL(callback),
                               [&](const Driver& cu) { return cu.LogsUnregisterCallback(callback); });
}

cudaError_t cudaLogsCurrent(cudaLogIterator* iterator_out, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{iterator_out}, Flags{flags}),
                               [&](const Driver& cu) { return cu.LogsCurrent(iterator_out, flags); });
}

cudaError_t cudaLogsDumpToFile(cudaLogIterator* iterator, const char* pathToFile, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{iterator}, pathToFile, Flags{flags}),
      [&](const Driver& cu) { return cu.LogsDumpToFile(iterator, pathToFile, flags); });
}

cudaError_t cudaLogsDumpToMemory(cudaLogIterator* iterator, char* buffer, size_t* size, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{iterator}, Elements{buffer}, Out{size}, Flags{flags}),
      [&](const Driver& cu) { return cu.LogsDumpToMemory(iterator, buffer, size, flags); });
}
