// Finds out the release of NVIDIA's runtime that a program would have had without ours. That library is never
// opened: its release shows in its file's name or, in a wheel, in the headers beside it.
#pragma once

namespace opencudart::runtime {

// As CUDART_VERSION counts, or 0 if it cannot be told. `object` names a loaded library, or is empty for the
// program. This calls the dynamic loader, so hold no lock.
int displaced_release(const char* object);

}  // namespace opencudart::runtime
