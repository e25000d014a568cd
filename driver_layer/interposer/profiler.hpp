// CUPTI, on which PyTorch's and JAX's profilers stand, ties each launch to the thread that makes it. So the
// queue stands aside once a profiler has started. That the library is loaded says nothing, since it always
// is.
#pragma once

extern "C" [[gnu::visibility("default")]] int cuptiActivityEnable(int kind);
