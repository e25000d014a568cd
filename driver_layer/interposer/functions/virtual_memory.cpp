// Virtual memory and multicast.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuMemAddressReserve, , 10020, (ptr, size, alignment, addr, flags), Out{ptr}, size,
                     alignment, addr, Flags{flags}, Acquires{Resource::address_range, ptr})
OPENCUDART_INTERPOSE(cuMemAddressFree, , 10020, (ptr, size), ptr, size,
                     Releases{Resource::address_range, ptr})
OPENCUDART_INTERPOSE(cuMemCreate, , 10020, (handle, size, prop, flags), Out{handle}, size, prop, Flags{flags},
                     allocates_physical_memory(handle, size, prop))
OPENCUDART_INTERPOSE(cuMemRelease, , 10020, (handle), handle, Releases{Resource::physical_memory, handle})
OPENCUDART_INTERPOSE(cuMemMap, , 10020, (ptr, size, offset, handle, flags), ptr, size, offset, handle,
                     Flags{flags}, MapsMemory{ptr, handle})
OPENCUDART_INTERPOSE(cuMemUnmap, , 10020, (ptr, size), ptr, size, UnmapsMemory{ptr, size})
OPENCUDART_INTERPOSE(cuMemSetAccess, , 10020, (ptr, size, desc, count), ptr, size, desc, count)
OPENCUDART_INTERPOSE(cuMemGetAccess, , 10020, (flags, location, ptr), Out{flags}, location, ptr)
OPENCUDART_INTERPOSE(cuMemExportToShareableHandle, , 10020, (shareableHandle, handle, handleType, flags),
                     shareableHandle, handle, handleType, Flags{flags})
OPENCUDART_INTERPOSE(cuMemImportFromShareableHandle, , 10020, (handle, osHandle, shHandleType), Out{handle},
                     osHandle, shHandleType, RetainsMemory{handle})
OPENCUDART_INTERPOSE(cuMemGetAllocationGranularity, , 10020, (granularity, prop, option), Out{granularity},
                     prop, option)
OPENCUDART_INTERPOSE(cuMemGetAllocationPropertiesFromHandle, , 10020, (prop, handle), Out{prop}, handle)
OPENCUDART_INTERPOSE(cuMemRetainAllocationHandle, , 11000, (handle, addr), Out{handle}, addr,
                     RetainsMemory{handle})
OPENCUDART_INTERPOSE(cuMulticastCreate, , 12010, (mcHandle, prop), Out{mcHandle}, prop)
OPENCUDART_INTERPOSE(cuMulticastAddDevice, , 12010, (mcHandle, dev), mcHandle, dev)
OPENCUDART_INTERPOSE(cuMulticastBindMem, , 12010, (mcHandle, mcOffset, memHandle, memOffset, size, flags),
                     mcHandle, mcOffset, memHandle, memOffset, size, Flags{flags})
OPENCUDART_INTERPOSE(cuMulticastBindAddr, , 12010, (mcHandle, mcOffset, memptr, size, flags), mcHandle,
                     mcOffset, memptr, size, Flags{flags})
OPENCUDART_INTERPOSE(cuMulticastUnbind, , 12010, (mcHandle, dev, mcOffset, size), mcHandle, dev, mcOffset,
                     size)
OPENCUDART_INTERPOSE(cuMulticastGetGranularity, , 12010, (granularity, prop, option), Out{granularity}, prop,
                     option)
OPENCUDART_INTERPOSE(cuMemGetHandleForAddressRange, , 11070, (handle, dptr, size, handleType, flags), handle,
                     dptr, size, handleType, Flags{flags})

}  // namespace opencudart::interposer
