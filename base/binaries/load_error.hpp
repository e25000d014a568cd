// Why an image, or one kernel of it, cannot be loaded.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

namespace opencudart {

// Thrown by whatever reads device code. what() is one line for the user, free of control characters.
class LoadError : public std::runtime_error {
 public:
  LoadError(CUresult code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] CUresult code() const { return code_; }

 private:
  CUresult code_;
};

}  // namespace opencudart
