// Errors, entry points, logs, profiling, core dumps and checkpoints.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuGetErrorString, , 6000, (error, pStr), error, Out{pStr})
OPENCUDART_INTERPOSE(cuGetErrorName, , 6000, (error, pStr), error, Out{pStr})
OPENCUDART_INTERPOSE(cuGetExportTable, , 3000, (ppExportTable, pExportTableId), Out{ppExportTable},
                     pExportTableId)
OPENCUDART_INTERPOSE(cuGetProcAddress, , 11030, (symbol, pfn, driverVersion, flags), symbol, Out{pfn},
                     driverVersion, flags, FindsDriverFunction{symbol, pfn})
OPENCUDART_INTERPOSE(cuGetProcAddress, _v2, 12000, (symbol, pfn, driverVersion, flags, symbolFound), symbol,
                     Out{pfn}, driverVersion, flags, Out{symbolFound}, FindsDriverFunction{symbol, pfn})
OPENCUDART_INTERPOSE(cuCoredumpGetAttribute, , 12010, (get, value, size), get, value, Out{size})
OPENCUDART_INTERPOSE(cuCoredumpGetAttributeGlobal, , 12010, (get, value, size), get, value, Out{size})
OPENCUDART_INTERPOSE(cuCoredumpSetAttribute, , 12010, (set, value, size), set, value, Out{size})
OPENCUDART_INTERPOSE(cuCoredumpSetAttributeGlobal, , 12010, (set, value, size), set, value, Out{size})
OPENCUDART_INTERPOSE(cuLogsRegisterCallback, , 12090, (callbackFunc, userData, callback), callbackFunc,
                     userData, Out{callback})
OPENCUDART_INTERPOSE(cuLogsUnregisterCallback, , 12090, (callback), callback)
OPENCUDART_INTERPOSE(cuLogsCurrent, , 12090, (iterator, flags), Out{iterator}, flags)
OPENCUDART_INTERPOSE(cuLogsDumpToFile, , 12090, (iterator, pathToFile, flags), Out{iterator}, pathToFile,
                     flags)
OPENCUDART_INTERPOSE(cuLogsDumpToMemory, , 12090, (iterator, buffer, size, flags), Out{iterator},
                     Elements{buffer}, Out{size}, flags)
OPENCUDART_INTERPOSE(cuCheckpointProcessGetRestoreThreadId, , 12080, (pid, tid), pid, Out{tid})
OPENCUDART_INTERPOSE(cuCheckpointProcessGetState, , 12080, (pid, state), pid, Out{state})
OPENCUDART_INTERPOSE(cuCheckpointProcessLock, , 12080, (pid, args), pid, In{args})
OPENCUDART_INTERPOSE(cuCheckpointProcessCheckpoint, , 12080, (pid, args), pid, In{args})
OPENCUDART_INTERPOSE(cuCheckpointProcessRestore, , 12080, (pid, args), pid, In{args})
OPENCUDART_INTERPOSE(cuCheckpointProcessUnlock, , 12080, (pid, args), pid, In{args})
OPENCUDART_INTERPOSE(cuProfilerStart, , 4000, ())
OPENCUDART_INTERPOSE(cuProfilerStop, , 4000, ())

}  // namespace opencudart::interposer
