// A plugin with a kernel of its own.
#include "runtime/tests/hazards/work.cuh"

extern "C" int plugin_add(int amount, size_t count) { return add_on_device(amount, count); }
