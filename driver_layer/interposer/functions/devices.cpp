// Initialization, versions and devices.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuInit, , 2000, (flags), flags, FailsWith{cudaErrorNoDevice})
OPENCUDART_INTERPOSE(cuDriverGetVersion, , 2020, (driverVersion), Out{driverVersion})
OPENCUDART_INTERPOSE(cuDeviceGet, , 2000, (device, ordinal), Out{device}, ordinal)
OPENCUDART_INTERPOSE(cuDeviceGetCount, , 2000, (count), Out{count}, FailsWith{cudaErrorNoDevice})
OPENCUDART_INTERPOSE(cuDeviceGetName, , 2000, (name, len, dev), Elements{name}, len, dev)
OPENCUDART_INTERPOSE(cuDeviceGetUuid, , 9020, (uuid, dev), Out{uuid}, dev)
OPENCUDART_INTERPOSE(cuDeviceGetUuid, _v2, 11040, (uuid, dev), Out{uuid}, dev)
OPENCUDART_INTERPOSE(cuDeviceGetLuid, , 10000, (luid, deviceNodeMask, dev), Elements{luid},
                     Out{deviceNodeMask}, dev)
OPENCUDART_INTERPOSE(cuDeviceTotalMem, _v2, 3020, (bytes, dev), Out{bytes}, dev,
                     ReportsMemory{.total = bytes})
OPENCUDART_INTERPOSE(cuDeviceGetTexture1DLinearMaxWidth, , 11010,
                     (maxWidthInElements, format, numChannels, dev), Out{maxWidthInElements}, format,
                     numChannels, dev)
OPENCUDART_INTERPOSE(cuDeviceGetAttribute, , 2000, (pi, attrib, dev), Out{pi}, attrib, dev)
OPENCUDART_INTERPOSE(cuDeviceGetNvSciSyncAttributes, , 10020, (nvSciSyncAttrList, dev, flags),
                     nvSciSyncAttrList, dev, flags)
OPENCUDART_INTERPOSE(cuDeviceSetMemPool, , 11020, (dev, pool), dev, pool)
OPENCUDART_INTERPOSE(cuDeviceGetMemPool, , 11020, (pool, dev), Out{pool}, dev)
OPENCUDART_INTERPOSE(cuDeviceGetDefaultMemPool, , 11020, (pool_out, dev), Out{pool_out}, dev)
OPENCUDART_INTERPOSE(cuDeviceGetExecAffinitySupport, , 11040, (pi, type, dev), Out{pi}, type, dev)
OPENCUDART_INTERPOSE(cuDeviceGetByPCIBusId, , 4010, (dev, pciBusId), Out{dev}, pciBusId)
OPENCUDART_INTERPOSE(cuDeviceGetPCIBusId, , 4010, (pciBusId, len, dev), Elements{pciBusId}, len, dev)
OPENCUDART_INTERPOSE(cuDeviceCanAccessPeer, , 4000, (canAccessPeer, dev, peerDev), Out{canAccessPeer}, dev,
                     peerDev)
OPENCUDART_INTERPOSE(cuDeviceGetP2PAttribute, , 8000, (value, attrib, srcDevice, dstDevice), Out{value},
                     attrib, srcDevice, dstDevice)
OPENCUDART_INTERPOSE(cuFlushGPUDirectRDMAWrites, , 11030, (target, scope), target, scope)
OPENCUDART_INTERPOSE(cuDeviceRegisterAsyncNotification, , 12040, (device, callbackFunc, userData, callback),
                     device, callbackFunc, userData, Out{callback})
OPENCUDART_INTERPOSE(cuDeviceUnregisterAsyncNotification, , 12040, (device, callback), device, callback)
OPENCUDART_INTERPOSE(cuDeviceGetDevResource, , 12040, (dev, result, type), dev, Elements{result}, type)

}  // namespace opencudart::interposer
