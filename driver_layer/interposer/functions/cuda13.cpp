// The functions that CUDA 13 has added.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

#if CUDA_VERSION >= 13000
OPENCUDART_INTERPOSE(cuDeviceGetHostAtomicCapabilities, , 13000, (capabilities, operations, count, dev),
                     Elements{capabilities}, operations, count, dev)
OPENCUDART_INTERPOSE(cuCtxGetDevice, _v2, 13000, (device, ctx), Out{device}, ctx)
OPENCUDART_INTERPOSE(cuCtxSynchronize, _v2, 13000, (ctx), ctx, Waits{})
OPENCUDART_INTERPOSE(cuModuleGetFunctionCount, , 12040, (count, hmod), Out{count}, hmod)
OPENCUDART_INTERPOSE(cuModuleEnumerateFunctions, , 12040, (functions, numFunctions, mod), Elements{functions},
                     numFunctions, mod)
OPENCUDART_INTERPOSE(cuMemGetDefaultMemPool, , 13000, (pool_out, location, type), Out{pool_out}, In{location},
                     type)
OPENCUDART_INTERPOSE(cuMemGetMemPool, , 13000, (pool_out, location, type), Out{pool_out}, In{location}, type)
OPENCUDART_INTERPOSE(cuMemSetMemPool, , 13000, (location, type, pool), In{location}, type, pool)
OPENCUDART_INTERPOSE(cuDeviceGetP2PAtomicCapabilities, , 13000,
                     (capabilities, operations, count, srcDevice, dstDevice), Elements{capabilities},
                     operations, count, srcDevice, dstDevice)
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyBatchAsync, _v2, 13000, _ptsz, 13000,
                                (dsts, srcs, sizes, count, attrs, attrIdxs, numAttrs, hStream),
                                Elements{dsts}, Elements{srcs}, Elements{sizes}, count, Elements{attrs},
                                Elements{attrIdxs}, numAttrs, hStream, copies_batch(sizes, count))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy3DBatchAsync, _v2, 13000, _ptsz, 13000,
                                (numParams, opList, flags, hStream), numParams, Elements{opList},
                                Flags{flags}, hStream, copies_batch(opList, numParams))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemPrefetchBatchAsync, , 13000, _ptsz, 13000,
                                (dptrs, sizes, count, prefetchLocs, prefetchLocIdxs, numPrefetchLocs, flags,
                                 hStream),
                                Elements{dptrs}, Elements{sizes}, count, Elements{prefetchLocs},
                                Elements{prefetchLocIdxs}, numPrefetchLocs, Flags{flags}, hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuMemDiscardBatchAsync, , 13000, _ptsz, 13000,
                                (dptrs, sizes, count, flags, hStream), Elements{dptrs}, Elements{sizes},
                                count, Flags{flags}, hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuMemDiscardAndPrefetchBatchAsync, , 13000, _ptsz, 13000,
                                (dptrs, sizes, count, prefetchLocs, prefetchLocIdxs, numPrefetchLocs, flags,
                                 hStream),
                                Elements{dptrs}, Elements{sizes}, count, Elements{prefetchLocs},
                                Elements{prefetchLocIdxs}, numPrefetchLocs, Flags{flags}, hStream)
OPENCUDART_INTERPOSE(cuLibraryGetKernelCount, , 12040, (count, lib), Out{count}, lib)
OPENCUDART_INTERPOSE(cuLibraryEnumerateKernels, , 12040, (kernels, numKernels, lib), Elements{kernels},
                     numKernels, lib)
OPENCUDART_INTERPOSE(cuGreenCtxGetId, , 12090, (greenCtx, greenCtxId), greenCtx, Out{greenCtxId})
#endif

#if CUDA_VERSION >= 13010
OPENCUDART_INTERPOSE(cuMulticastBindMem, _v2, 13010,
                     (mcHandle, dev, mcOffset, memHandle, memOffset, size, flags), mcHandle, dev, mcOffset,
                     memHandle, memOffset, size, Flags{flags})
OPENCUDART_INTERPOSE(cuMulticastBindAddr, _v2, 13010, (mcHandle, dev, mcOffset, memptr, size, flags),
                     mcHandle, dev, mcOffset, memptr, size, Flags{flags})
OPENCUDART_INTERPOSE(cuGraphNodeGetContainingGraph, , 13010, (hNode, phGraph), hNode, Out{phGraph})
OPENCUDART_INTERPOSE(cuGraphNodeGetLocalId, , 13010, (hNode, nodeId), hNode, Out{nodeId})
OPENCUDART_INTERPOSE(cuGraphNodeGetToolsId, , 13010, (hNode, nodeId), hNode, Out{nodeId})
OPENCUDART_INTERPOSE(cuGraphGetId, , 13010, (hGraph, graphId), hGraph, Out{graphId})
OPENCUDART_INTERPOSE(cuGraphExecGetId, , 13010, (hGraphExec, graphId), hGraphExec, Out{graphId})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetDevResource, , 13010, _ptsz, 13010, (hStream, result, type),
                                hStream, Elements{result}, type)
OPENCUDART_INTERPOSE(cuDevSmResourceSplit, , 13010, (result, nbGroups, input, remainder, flags, groupParams),
                     Elements{result}, nbGroups, input, Out{remainder}, flags, Elements{groupParams})
#endif

#if CUDA_VERSION >= 13020
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamBeginCaptureToCig, , 13010, _ptsz, 13010,
                                (hStream, streamCigCaptureParams), hStream, In{streamCigCaptureParams})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamEndCaptureToCig, , 13010, _ptsz, 13010, (hStream), hStream)
OPENCUDART_INTERPOSE(cuFuncGetParamCount, , 13020, (func, paramCount), func, Out{paramCount})
OPENCUDART_INTERPOSE(cuGraphNodeGetParams, , 13020, (hNode, nodeParams), hNode, Out{nodeParams})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyWithAttributesAsync, , 13020, _ptsz, 13020,
                                (dst, src, size, attr, hStream), dst, src, size, In{attr}, hStream,
                                Copies{at("dst", dst), at("src", src), {size}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy3DWithAttributesAsync, , 13020, _ptsz, 13020, (op, flags, hStream),
                                In{op}, Flags{flags}, hStream, copies_batch(op, 1))
OPENCUDART_INTERPOSE(cuKernelGetParamCount, , 13020, (kernel, paramCount), kernel, Out{paramCount})
OPENCUDART_INTERPOSE_PER_THREAD(cuLaunchHostFunc, _v2, 13010, _ptsz, 13010, (hStream, fn, userData, syncMode),
                                hStream, fn, userData, syncMode)
OPENCUDART_INTERPOSE(cuCoredumpRegisterStartCallback, , 13020, (callback, userData, callbackOut), callback,
                     userData, Out{callbackOut})
OPENCUDART_INTERPOSE(cuCoredumpRegisterCompleteCallback, , 13020, (callback, userData, callbackOut), callback,
                     userData, Out{callbackOut})
OPENCUDART_INTERPOSE(cuCoredumpDeregisterStartCallback, , 13020, (callback), callback)
OPENCUDART_INTERPOSE(cuCoredumpDeregisterCompleteCallback, , 13020, (callback), callback)
#endif

#if CUDA_VERSION >= 13030
OPENCUDART_INTERPOSE(cuLogicalEndpointIdReserve, , 13030, (leId, count), Out{leId}, count)
OPENCUDART_INTERPOSE(cuLogicalEndpointIdRelease, , 13030, (leId, count), leId, count)
OPENCUDART_INTERPOSE(cuLogicalEndpointCreate, , 13030, (leId, prop), leId, prop)
OPENCUDART_INTERPOSE(cuLogicalEndpointAddDevice, , 13030, (leId, dev), leId, dev)
OPENCUDART_INTERPOSE(cuLogicalEndpointDestroy, , 13030, (leId), leId)
OPENCUDART_INTERPOSE(cuLogicalEndpointBindAddr, , 13030, (leId, dev, offset, ptr, size, flags), leId, dev,
                     offset, ptr, size, Flags{flags})
OPENCUDART_INTERPOSE(cuLogicalEndpointBindMem, , 13030,
                     (leId, dev, offset, memHandle, memOffset, size, flags), leId, dev, offset, memHandle,
                     memOffset, size, Flags{flags})
OPENCUDART_INTERPOSE(cuLogicalEndpointUnbind, , 13030, (leId, dev, offset, size), leId, dev, offset, size)
OPENCUDART_INTERPOSE(cuLogicalEndpointExport, , 13030, (handle, leId, handleType), handle, leId, handleType)
OPENCUDART_INTERPOSE(cuLogicalEndpointImport, , 13030, (leId, handle, handleType), leId, handle, handleType)
OPENCUDART_INTERPOSE(cuLogicalEndpointGetLimits, , 13030, (bindAlignment, maxSize, prop), Out{bindAlignment},
                     Out{maxSize}, prop)
OPENCUDART_INTERPOSE(cuLogicalEndpointQuery, , 13030, (leId, count, queryStatus), leId, count,
                     Elements{queryStatus})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamBeginRecaptureToGraph, , 13030, _ptsz, 13030,
                                (hStream, mode, hGraph, callbackFunc, userData), hStream, mode, hGraph,
                                callbackFunc, userData, CapturesInto{hGraph})
#endif

#if CUDA_VERSION >= 13040
OPENCUDART_INTERPOSE(cuDeviceGetFabricClusterUuid, , 13040, (uuid, dev), Out{uuid}, dev)
OPENCUDART_INTERPOSE(cuDeviceGetCliqueCount, , 13040, (count, dev), Out{count}, dev)
OPENCUDART_INTERPOSE(cuDeviceGetCliqueInfo, , 13040, (cliqueInfo, count, dev), Elements{cliqueInfo},
                     Out{count}, dev)
OPENCUDART_INTERPOSE(cuGraphAddNode, _v3, 13040,
                     (phGraphNode, hGraph, dependencies, dependencyData, numDependencies, nodeParams),
                     Out{phGraphNode}, hGraph, dependencies, dependencyData, numDependencies, Out{nodeParams},
                     adds_node(nodeParams))
OPENCUDART_INTERPOSE(cuGraphNodeSetParams, _v2, 13040, (hNode, nodeParams), hNode, In{nodeParams})
OPENCUDART_INTERPOSE(cuMemGetLocationInfo, , 13040,
                     (ptr, size, summaryGranularity, samplingGranularity, location_out), ptr, size,
                     summaryGranularity, samplingGranularity, Elements{location_out})
OPENCUDART_INTERPOSE(cuCheckpointOperationComplete, , 13040, (handle), handle)
#endif

#if CUDA_VERSION >= 13050
OPENCUDART_INTERPOSE(cuTensorMapSetAllocationClass, , 13050, (tensorMap, allocClass, outAllocClass),
                     Out{tensorMap}, allocClass, Out{outAllocClass})
OPENCUDART_INTERPOSE_PER_THREAD(cuFabricCpyBatchAsync, , 13050, _ptsz, 13050,
                                (numOps, opList, flags, hStream), numOps, Elements{opList}, Flags{flags},
                                hStream)
#endif

}  // namespace opencudart::interposer
