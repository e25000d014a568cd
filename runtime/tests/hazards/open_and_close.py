"""Opens, uses and closes the runtime that its argument names, again and again."""

import _ctypes
import ctypes
import sys

for _ in range(20):
    runtime = ctypes.CDLL(sys.argv[1])
    assert runtime.cudaFree(None) == 0
    _ctypes.dlclose(runtime._handle)
