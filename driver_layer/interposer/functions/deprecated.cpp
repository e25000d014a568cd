// The functions that the manual lists as deprecated.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuDeviceGetProperties, , 2000, (prop, dev), Out{prop}, dev)
OPENCUDART_INTERPOSE(cuDeviceComputeCapability, , 2000, (major, minor, dev), Out{major}, Out{minor}, dev)
OPENCUDART_INTERPOSE(cuCtxGetSharedMemConfig, , 4020, (pConfig), Out{pConfig})
OPENCUDART_INTERPOSE(cuCtxSetSharedMemConfig, , 4020, (config), config)
OPENCUDART_INTERPOSE(cuCtxAttach, , 2000, (pctx, flags), Out{pctx}, flags)
OPENCUDART_INTERPOSE(cuCtxDetach, , 2000, (ctx), ctx)
OPENCUDART_INTERPOSE(cuModuleGetTexRef, , 2000, (pTexRef, hmod, name), Out{pTexRef}, hmod, name)
OPENCUDART_INTERPOSE(cuModuleGetSurfRef, , 3000, (pSurfRef, hmod, name), Out{pSurfRef}, hmod, name)
OPENCUDART_INTERPOSE(cuFuncSetSharedMemConfig, , 4020, (hfunc, config), hfunc, config)
OPENCUDART_INTERPOSE(cuLaunchCooperativeKernelMultiDevice, , 9000, (launchParamsList, numDevices, flags),
                     Elements{launchParamsList}, numDevices, flags)
OPENCUDART_INTERPOSE(cuFuncSetBlockShape, , 2000, (hfunc, x, y, z), hfunc, x, y, z)
OPENCUDART_INTERPOSE(cuFuncSetSharedSize, , 2000, (hfunc, bytes), hfunc, bytes)
OPENCUDART_INTERPOSE(cuParamSetSize, , 2000, (hfunc, numbytes), hfunc, numbytes)
OPENCUDART_INTERPOSE(cuParamSeti, , 2000, (hfunc, offset, value), hfunc, offset, value)
OPENCUDART_INTERPOSE(cuParamSetf, , 2000, (hfunc, offset, value), hfunc, offset, value)
OPENCUDART_INTERPOSE(cuParamSetv, , 2000, (hfunc, offset, ptr, numbytes), hfunc, offset, ptr, numbytes)
OPENCUDART_INTERPOSE(cuLaunch, , 2000, (f), f)
OPENCUDART_INTERPOSE(cuLaunchGrid, , 2000, (f, grid_width, grid_height), f, grid_width, grid_height)
OPENCUDART_INTERPOSE(cuLaunchGridAsync, , 2000, (f, grid_width, grid_height, hStream), f, grid_width,
                     grid_height, hStream)
OPENCUDART_INTERPOSE(cuParamSetTexRef, , 2000, (hfunc, texunit, hTexRef), hfunc, texunit, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefSetArray, , 2000, (hTexRef, hArray, flags), hTexRef, hArray, flags)
OPENCUDART_INTERPOSE(cuTexRefSetMipmappedArray, , 5000, (hTexRef, hMipmappedArray, flags), hTexRef,
                     hMipmappedArray, flags)
OPENCUDART_INTERPOSE(cuTexRefSetAddress, _v2, 3020, (ByteOffset, hTexRef, dptr, bytes), Out{ByteOffset},
                     hTexRef, dptr, bytes)
OPENCUDART_INTERPOSE(cuTexRefSetAddress2D, _v3, 4010, (hTexRef, desc, dptr, Pitch), hTexRef, desc, dptr,
                     Pitch)
OPENCUDART_INTERPOSE(cuTexRefSetFormat, , 2000, (hTexRef, fmt, NumPackedComponents), hTexRef, fmt,
                     NumPackedComponents)
OPENCUDART_INTERPOSE(cuTexRefSetAddressMode, , 2000, (hTexRef, dim, am), hTexRef, dim, am)
OPENCUDART_INTERPOSE(cuTexRefSetFilterMode, , 2000, (hTexRef, fm), hTexRef, fm)
OPENCUDART_INTERPOSE(cuTexRefSetMipmapFilterMode, , 5000, (hTexRef, fm), hTexRef, fm)
OPENCUDART_INTERPOSE(cuTexRefSetMipmapLevelBias, , 5000, (hTexRef, bias), hTexRef, bias)
OPENCUDART_INTERPOSE(cuTexRefSetMipmapLevelClamp, , 5000, (hTexRef, minMipmapLevelClamp, maxMipmapLevelClamp),
                     hTexRef, minMipmapLevelClamp, maxMipmapLevelClamp)
OPENCUDART_INTERPOSE(cuTexRefSetMaxAnisotropy, , 5000, (hTexRef, maxAniso), hTexRef, maxAniso)
OPENCUDART_INTERPOSE(cuTexRefSetBorderColor, , 8000, (hTexRef, pBorderColor), hTexRef, Elements{pBorderColor})
OPENCUDART_INTERPOSE(cuTexRefSetFlags, , 2000, (hTexRef, flags), hTexRef, flags)
OPENCUDART_INTERPOSE(cuTexRefGetAddress, _v2, 3020, (pdptr, hTexRef), Out{pdptr}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetArray, , 2000, (phArray, hTexRef), Out{phArray}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetMipmappedArray, , 5000, (phMipmappedArray, hTexRef), Out{phMipmappedArray},
                     hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetAddressMode, , 2000, (pam, hTexRef, dim), Out{pam}, hTexRef, dim)
OPENCUDART_INTERPOSE(cuTexRefGetFilterMode, , 2000, (pfm, hTexRef), Out{pfm}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetFormat, , 2000, (pFormat, pNumChannels, hTexRef), Out{pFormat},
                     Out{pNumChannels}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetMipmapFilterMode, , 5000, (pfm, hTexRef), Out{pfm}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetMipmapLevelBias, , 5000, (pbias, hTexRef), Out{pbias}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetMipmapLevelClamp, , 5000,
                     (pminMipmapLevelClamp, pmaxMipmapLevelClamp, hTexRef), Out{pminMipmapLevelClamp},
                     Out{pmaxMipmapLevelClamp}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetMaxAnisotropy, , 5000, (pmaxAniso, hTexRef), Out{pmaxAniso}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetBorderColor, , 8000, (pBorderColor, hTexRef), Elements{pBorderColor}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefGetFlags, , 2000, (pFlags, hTexRef), Out{pFlags}, hTexRef)
OPENCUDART_INTERPOSE(cuTexRefCreate, , 2000, (pTexRef), Out{pTexRef})
OPENCUDART_INTERPOSE(cuTexRefDestroy, , 2000, (hTexRef), hTexRef)
OPENCUDART_INTERPOSE(cuSurfRefSetArray, , 3000, (hSurfRef, hArray, flags), hSurfRef, hArray, flags)
OPENCUDART_INTERPOSE(cuSurfRefGetArray, , 3000, (phArray, hSurfRef), Out{phArray}, hSurfRef)
OPENCUDART_INTERPOSE(cuProfilerInitialize, , 4000, (configFile, outputFile, outputMode), configFile,
                     outputFile, outputMode)

// The header no longer types these forms, but code that looks functions up by their plain names gets them.
using PFN_cuCtxDestroy_v2000 = PFN_cuCtxDestroy_v4000;
using PFN_cuCtxPushCurrent_v2000 = PFN_cuCtxPushCurrent_v4000;
using PFN_cuCtxPopCurrent_v2000 = PFN_cuCtxPopCurrent_v4000;
using PFN_cuDevicePrimaryCtxRelease_v7000 = PFN_cuDevicePrimaryCtxRelease_v11000;
using PFN_cuDevicePrimaryCtxReset_v7000 = PFN_cuDevicePrimaryCtxReset_v11000;
using PFN_cuDevicePrimaryCtxSetFlags_v7000 = PFN_cuDevicePrimaryCtxSetFlags_v11000;
using PFN_cuEventDestroy_v2000 = PFN_cuEventDestroy_v4000;
using PFN_cuStreamDestroy_v2000 = PFN_cuStreamDestroy_v4000;
using PFN_cuIpcOpenMemHandle_v4010 = PFN_cuIpcOpenMemHandle_v11000;
using PFN_cuMemHostRegister_v4000 = PFN_cuMemHostRegister_v6050;
using PFN_cuLinkCreate_v5050 = PFN_cuLinkCreate_v6050;
using PFN_cuLinkAddData_v5050 = PFN_cuLinkAddData_v6050;
using PFN_cuLinkAddFile_v5050 = PFN_cuLinkAddFile_v6050;
using PFN_cuGraphInstantiate_v10000 = CUresult (*)(CUgraphExec*, CUgraph, CUgraphNode*, char*, size_t);
using PFN_cuGraphInstantiate_v11000 = PFN_cuGraphInstantiate_v10000;
using PFN_cuStreamBeginCapture_v10000 = CUresult (*)(CUstream);
using PFN_cuStreamBeginCapture_v10000_ptsz = PFN_cuStreamBeginCapture_v10000;

OPENCUDART_INTERPOSE_PER_THREAD(cuStreamBeginCapture, , 10000, _ptsz, 10000, (hStream), hStream)
OPENCUDART_INTERPOSE(cuCtxDestroy, , 2000, (ctx), ctx, EndsContext{ctx})
OPENCUDART_INTERPOSE(cuCtxPushCurrent, , 2000, (ctx), ctx)
OPENCUDART_INTERPOSE(cuCtxPopCurrent, , 2000, (pctx), Out{pctx})
OPENCUDART_INTERPOSE(cuDevicePrimaryCtxRelease, , 7000, (dev), dev, EndsContext{.primary_of = dev})
OPENCUDART_INTERPOSE(cuDevicePrimaryCtxReset, , 7000, (dev), dev, EndsContext{.primary_of = dev})
OPENCUDART_INTERPOSE(cuDevicePrimaryCtxSetFlags, , 7000, (dev, flags), dev, flags)
OPENCUDART_INTERPOSE(cuEventDestroy, , 2000, (hEvent), hEvent, Releases{Resource::event, hEvent})
OPENCUDART_INTERPOSE(cuStreamDestroy, , 2000, (hStream), hStream, Releases{Resource::stream, hStream})
OPENCUDART_INTERPOSE(cuIpcOpenMemHandle, , 4010, (pdptr, handle, flags), Out{pdptr}, handle, flags,
                     Acquires{Resource::imported_memory, pdptr})
OPENCUDART_INTERPOSE(cuMemHostRegister, , 4000, (p, bytesize, flags), p, bytesize, flags,
                     Acquires{.kind = Resource::registered_memory, .bytes = bytesize, .given = p})
OPENCUDART_INTERPOSE(cuLinkCreate, , 5050, (numOptions, options, optionValues, stateOut), numOptions,
                     Elements{options}, Elements{optionValues}, Out{stateOut})
OPENCUDART_INTERPOSE(cuLinkAddData, , 5050,
                     (state, type, data, size, name, numOptions, options, optionValues), state, type, data,
                     size, name, numOptions, Elements{options}, Elements{optionValues})
OPENCUDART_INTERPOSE(cuLinkAddFile, , 5050, (state, type, path, numOptions, options, optionValues), state,
                     type, path, numOptions, Elements{options}, Elements{optionValues})
OPENCUDART_INTERPOSE(cuGraphInstantiate, , 10000, (phGraphExec, hGraph, phErrorNode, logBuffer, bufferSize),
                     Out{phGraphExec}, hGraph, Out{phErrorNode}, Elements{logBuffer}, bufferSize,
                     Acquires{Resource::executable_graph, phGraphExec}, Instantiates{hGraph})
OPENCUDART_INTERPOSE(cuGraphInstantiate, _v2, 11000,
                     (phGraphExec, hGraph, phErrorNode, logBuffer, bufferSize), Out{phGraphExec}, hGraph,
                     Out{phErrorNode}, Elements{logBuffer}, bufferSize,
                     Acquires{Resource::executable_graph, phGraphExec}, Instantiates{hGraph})

}  // namespace opencudart::interposer
