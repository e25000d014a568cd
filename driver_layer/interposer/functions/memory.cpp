// Linear memory, managed memory, pools and pointers.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuMemGetInfo, _v2, 3020, (free, total), Out{free}, Out{total},
                     ReportsMemory{free, total})
OPENCUDART_INTERPOSE(cuMemAlloc, _v2, 3020, (dptr, bytesize), Out{dptr}, bytesize,
                     Acquires{Resource::device_memory, dptr, bytesize})
OPENCUDART_INTERPOSE(cuMemAllocPitch, _v2, 3020, (dptr, pPitch, WidthInBytes, Height, ElementSizeBytes),
                     Out{dptr}, Out{pPitch}, WidthInBytes, Height, ElementSizeBytes,
                     Acquires{Resource::device_memory, dptr, pitched_bytes({WidthInBytes, Height})})
OPENCUDART_INTERPOSE(cuMemFree, _v2, 3020, (dptr), dptr, Releases{Resource::device_memory, dptr})
OPENCUDART_INTERPOSE(cuMemGetAddressRange, _v2, 3020, (pbase, psize, dptr), Out{pbase}, Out{psize}, dptr)
OPENCUDART_INTERPOSE(cuMemAllocHost, _v2, 3020, (pp, bytesize), Out{pp}, bytesize,
                     Acquires{Resource::pinned_memory, pp, bytesize})
OPENCUDART_INTERPOSE(cuMemFreeHost, , 2000, (p), p, Releases{Resource::pinned_memory, p})
OPENCUDART_INTERPOSE(cuMemHostAlloc, , 2020, (pp, bytesize, flags), Out{pp}, bytesize,
                     Flags{flags, host_alloc_flags}, Acquires{Resource::pinned_memory, pp, bytesize})
OPENCUDART_INTERPOSE(cuMemHostGetDevicePointer, _v2, 3020, (pdptr, p, flags), Out{pdptr}, p, flags)
OPENCUDART_INTERPOSE(cuMemHostGetFlags, , 2030, (pFlags, p), Out{pFlags}, p)
OPENCUDART_INTERPOSE(cuMemAllocManaged, , 6000, (dptr, bytesize, flags), Out{dptr}, bytesize,
                     Flags{flags, attach_flags}, Acquires{Resource::managed_memory, dptr, bytesize})
OPENCUDART_INTERPOSE(cuMemHostRegister, _v2, 6050, (p, bytesize, flags), p, bytesize, flags,
                     Acquires{.kind = Resource::registered_memory, .bytes = bytesize, .given = p})
OPENCUDART_INTERPOSE(cuMemHostUnregister, , 4000, (p), p, Releases{Resource::registered_memory, p})
OPENCUDART_INTERPOSE(cuMemPoolTrimTo, , 11020, (pool, minBytesToKeep), pool, minBytesToKeep)
OPENCUDART_INTERPOSE(cuMemPoolSetAttribute, , 11020, (pool, attr, value), pool, attr, value)
OPENCUDART_INTERPOSE(cuMemPoolGetAttribute, , 11020, (pool, attr, value), pool, attr, value)
OPENCUDART_INTERPOSE(cuMemPoolSetAccess, , 11020, (pool, map, count), pool, map, count)
OPENCUDART_INTERPOSE(cuMemPoolGetAccess, , 11020, (flags, memPool, location), Out{flags}, memPool,
                     In{location})
OPENCUDART_INTERPOSE(cuMemPoolCreate, , 11020, (pool, poolProps), Out{pool}, poolProps,
                     Acquires{Resource::memory_pool, pool})
OPENCUDART_INTERPOSE(cuMemPoolDestroy, , 11020, (pool), pool, Releases{Resource::memory_pool, pool})
OPENCUDART_INTERPOSE(cuMemPoolExportToShareableHandle, , 11020, (handle_out, pool, handleType, flags),
                     handle_out, pool, handleType, Flags{flags})
OPENCUDART_INTERPOSE(cuMemPoolImportFromShareableHandle, , 11020, (pool_out, handle, handleType, flags),
                     Out{pool_out}, handle, handleType, Flags{flags},
                     Acquires{Resource::memory_pool, pool_out})
OPENCUDART_INTERPOSE(cuMemPoolExportPointer, , 11020, (shareData_out, ptr), Out{shareData_out}, ptr)
OPENCUDART_INTERPOSE(cuMemPoolImportPointer, , 11020, (ptr_out, pool, shareData), Out{ptr_out}, pool,
                     In{shareData},
                     Acquires{.kind = Resource::imported_memory, .output = ptr_out, .outlives_context = true})
OPENCUDART_INTERPOSE(cuPointerGetAttribute, , 4000, (data, attribute, ptr), data, attribute, ptr)
OPENCUDART_INTERPOSE(cuMemAdvise, , 8000, (devPtr, count, advice, device), devPtr, count, advice, device)
OPENCUDART_INTERPOSE(cuMemAdvise, _v2, 12020, (devPtr, count, advice, location), devPtr, count, advice,
                     location)
OPENCUDART_INTERPOSE(cuMemRangeGetAttribute, , 8000, (data, dataSize, attribute, devPtr, count), data,
                     dataSize, attribute, devPtr, count)
OPENCUDART_INTERPOSE(cuMemRangeGetAttributes, , 8000,
                     (data, dataSizes, attributes, numAttributes, devPtr, count), Elements{data},
                     Elements{dataSizes}, Elements{attributes}, numAttributes, devPtr, count)
OPENCUDART_INTERPOSE(cuPointerSetAttribute, , 6000, (value, attribute, ptr), value, attribute, ptr)
OPENCUDART_INTERPOSE(cuPointerGetAttributes, , 7000, (numAttributes, attributes, data, ptr), numAttributes,
                     Elements{attributes}, Elements{data}, ptr)
OPENCUDART_INTERPOSE_PER_THREAD(cuMemPrefetchAsync, , 8000, _ptsz, 8000, (devPtr, count, dstDevice, hStream),
                                devPtr, count, dstDevice, hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuMemPrefetchAsync, _v2, 12020, _ptsz, 12020,
                                (devPtr, count, location, flags, hStream), devPtr, count, location, flags,
                                hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuMemFreeAsync, , 11020, _ptsz, 11020, (dptr, hStream), dptr, hStream,
                                Releases{Resource::pool_memory, dptr})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemAllocAsync, , 11020, _ptsz, 11020, (dptr, bytesize, hStream), Out{dptr},
                                bytesize, hStream, Acquires{Resource::pool_memory, dptr, bytesize})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemAllocFromPoolAsync, , 11020, _ptsz, 11020,
                                (dptr, bytesize, pool, hStream), Out{dptr}, bytesize, pool, hStream,
                                Acquires{Resource::pool_memory, dptr, bytesize})

}  // namespace opencudart::interposer
