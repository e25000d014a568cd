// Which release of CUDA a piece of the program belongs to. One library of ours serves a whole major version,
// and a few answers depend on the minor one.
#pragma once

namespace opencudart::runtime {

// For the code at this address, as CUDART_VERSION counts: the release of the runtime that it brought, or of
// the compiler that built it if that is newer. Where neither can be told, it is ours. Hold no lock.
int release_of_caller(const void* code);

}  // namespace opencudart::runtime
