"""Opens, uses and closes the runtime that its argument names, again and again."""

import _ctypes
import ctypes
import sys

for _ in range(20):
    runtime = ctypes.CDLL(sys.argv[1])
    result = runtime.cudaFree(None)
    print(result)
    if result != 0:
        sys.exit(f"cudaFree failed with {result}")
    _ctypes.dlclose(runtime._handle)
