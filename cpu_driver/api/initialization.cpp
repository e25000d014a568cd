// The manual's Initialization, Version Management, Profiler Control and Error Log Management.
#include <cudaProfiler.h>

#include <utility>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/context/context.hpp"
#include "cpu_driver/context/process.hpp"
#include "cpu_driver/core/files.hpp"
#include "cpu_driver/core/log.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

CUresult cuInit(unsigned flags) {
  return enter<Needs::a_process>([&] {
    require_flags(flags, 0);
    start_driver();
  });
}

CUresult cuDriverGetVersion(int* version) {
  return enter<Needs::nothing>([&] { required(version) = driver_version; });
}

// As on a GPU with no profiler attached, these have nothing to switch.
CUresult cuProfilerStart() {
  return enter([] {
    require_unsafe_call_allowed();
    current_context();
  });
}

CUresult cuProfilerStop() {
  return enter([] {
    require_unsafe_call_allowed();
    current_context();
  });
}

CUresult cuLogsRegisterCallback(CUlogsCallback callback, void* data, CUlogsCallbackHandle* handle) {
  return enter<Needs::nothing>([&] {
    require(callback != nullptr, "the callback is null");
    store_if_wanted(handle, add_log_callback(callback, data));
  });
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle handle) {
  return enter<Needs::nothing>(
      [&] { require(remove_log_callback(handle), "no such callback is registered"); });
}

CUresult cuLogsCurrent(CUlogIterator* iterator, unsigned /*reserved*/) {
  return enter<Needs::nothing>([&] { required(iterator) = log_end(); });
}

CUresult cuLogsDumpToFile(CUlogIterator* iterator, const char* path, unsigned /*reserved*/) {
  return enter<Needs::nothing>([&] {
    write_file(path, log_text(iterator != nullptr ? *iterator : 0, SIZE_MAX).value_or(""));
    store_if_wanted(iterator, log_end());
  });
}

CUresult cuLogsDumpToMemory(CUlogIterator* iterator, char* buffer, size_t* size, unsigned /*reserved*/) {
  return enter<Needs::nothing>([&] {
    require(buffer != nullptr && required(size) != 0, "there is no buffer");
    const auto text = log_text(iterator != nullptr ? *iterator : 0, std::exchange(*size, 0) - 1);
    if (!text) refuse(CUDA_ERROR_INVALID_VALUE, "the buffer cannot hold one line");
    *size = text->copy(buffer, text->size());
    buffer[*size] = '\0';
    store_if_wanted(iterator, log_end());
  });
}
