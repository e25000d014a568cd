// The driver's log: why each failed call failed. It has a lock of its own, and works before cuInit.
#pragma once

#include <cuda.h>

#include <optional>
#include <string>
#include <string_view>

namespace opencudart::cpu {

// Keeps the line, writes it where CUDA_LOG_FILE says, and runs the callbacks. Call it without the state lock.
void log_error(std::string_view function, std::string_view reason);

CUlogsCallbackHandle add_log_callback(CUlogsCallback callback, void* data);
bool remove_log_callback(CUlogsCallbackHandle handle);

// The number that the next line will have.
CUlogIterator log_end();
// The newest lines from `first` on that fit in `capacity` bytes. Nothing if there are lines and none fits.
std::optional<std::string> log_text(CUlogIterator first, std::size_t capacity);

}  // namespace opencudart::cpu
