// Python packages whose GPU code is out of the compilers' wrappers' reach. Each function is for a library
// that is loading.
#pragma once

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

// For libtorch_cuda.so: says so if none of its kernels can run. The wheels on PyPI have only machine code.
void check_pytorch(const MappedObject& library);

// For warp.so, which has NVRTC linked in. Throws std::runtime_error.
void have_warp_make_ptx(const MappedObject& library);

}  // namespace opencudart::takeover
