// Kernels: their attributes, their occupancy and their launches.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuFuncGetAttribute, , 2020, (pi, attrib, hfunc), Out{pi}, attrib, hfunc)
OPENCUDART_INTERPOSE(cuFuncSetAttribute, , 9000, (hfunc, attrib, value), hfunc, attrib, value,
                     sets_attribute(hfunc, attrib, value))
OPENCUDART_INTERPOSE(cuFuncSetCacheConfig, , 3000, (hfunc, config), hfunc, config)
OPENCUDART_INTERPOSE(cuFuncGetName, , 12030, (name, hfunc), Out{name}, hfunc)
OPENCUDART_INTERPOSE(cuFuncGetParamInfo, , 12040, (func, paramIndex, paramOffset, paramSize), func,
                     paramIndex, Out{paramOffset}, Out{paramSize})
OPENCUDART_INTERPOSE(cuFuncIsLoaded, , 12040, (state, hfunc), Out{state}, hfunc)
OPENCUDART_INTERPOSE(cuFuncLoad, , 12040, (hfunc), hfunc)
OPENCUDART_INTERPOSE(cuOccupancyMaxActiveBlocksPerMultiprocessor, , 6050,
                     (numBlocks, func, blockSize, dynamicSMemSize), Out{numBlocks}, func, blockSize,
                     dynamicSMemSize)
OPENCUDART_INTERPOSE(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, , 7000,
                     (numBlocks, func, blockSize, dynamicSMemSize, flags), Out{numBlocks}, func, blockSize,
                     dynamicSMemSize, flags)
OPENCUDART_INTERPOSE(cuOccupancyMaxPotentialBlockSize, , 6050,
                     (minGridSize, blockSize, func, blockSizeToDynamicSMemSize, dynamicSMemSize,
                      blockSizeLimit),
                     Out{minGridSize}, Out{blockSize}, func, blockSizeToDynamicSMemSize, dynamicSMemSize,
                     blockSizeLimit)
OPENCUDART_INTERPOSE(cuOccupancyMaxPotentialBlockSizeWithFlags, , 7000,
                     (minGridSize, blockSize, func, blockSizeToDynamicSMemSize, dynamicSMemSize,
                      blockSizeLimit, flags),
                     Out{minGridSize}, Out{blockSize}, func, blockSizeToDynamicSMemSize, dynamicSMemSize,
                     blockSizeLimit, flags)
OPENCUDART_INTERPOSE(cuOccupancyAvailableDynamicSMemPerBlock, , 10020,
                     (dynamicSmemSize, func, numBlocks, blockSize), Out{dynamicSmemSize}, func, numBlocks,
                     blockSize)
OPENCUDART_INTERPOSE(cuOccupancyMaxPotentialClusterSize, , 11070, (clusterSize, func, config),
                     Out{clusterSize}, func, config)
OPENCUDART_INTERPOSE(cuOccupancyMaxActiveClusters, , 11070, (numClusters, func, config), Out{numClusters},
                     func, config)
OPENCUDART_INTERPOSE(cuFuncGetModule, , 11000, (hmod, hfunc), Out{hmod}, hfunc)
OPENCUDART_INTERPOSE_PER_THREAD(
    cuLaunchKernel, , 4000, _ptsz, 7000,
    (f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams,
     extra),
    f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream,
    Elements{kernelParams}, Elements{extra},
    LaunchesKernel{
        f, {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes, hStream})
OPENCUDART_INTERPOSE_PER_THREAD(cuLaunchKernelEx, , 11060, _ptsz, 11060, (config, f, kernelParams, extra),
                                config, f, Elements{kernelParams}, Elements{extra}, launches(f, config))
OPENCUDART_INTERPOSE_PER_THREAD(cuLaunchHostFunc, , 10000, _ptsz, 10000, (hStream, fn, userData), hStream, fn,
                                userData)
OPENCUDART_INTERPOSE_PER_THREAD(
    cuLaunchCooperativeKernel, , 9000, _ptsz, 9000,
    (f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams),
    f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream,
    Elements{kernelParams},
    LaunchesKernel{
        f, {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes, hStream})
OPENCUDART_INTERPOSE(cuKernelGetFunction, , 12000, (pFunc, kernel), Out{pFunc}, kernel)
OPENCUDART_INTERPOSE(cuKernelGetLibrary, , 12050, (pLib, kernel), Out{pLib}, kernel)
OPENCUDART_INTERPOSE(cuKernelGetAttribute, , 12000, (pi, attrib, kernel, dev), Out{pi}, attrib, kernel, dev)
OPENCUDART_INTERPOSE(cuKernelSetAttribute, , 12000, (attrib, val, kernel, dev), attrib, val, kernel, dev,
                     sets_attribute(kernel, attrib, val))
OPENCUDART_INTERPOSE(cuKernelSetCacheConfig, , 12000, (kernel, config, dev), kernel, config, dev)
OPENCUDART_INTERPOSE(cuKernelGetName, , 12030, (name, hfunc), Out{name}, hfunc)
OPENCUDART_INTERPOSE(cuKernelGetParamInfo, , 12040, (kernel, paramIndex, paramOffset, paramSize), kernel,
                     paramIndex, Out{paramOffset}, Out{paramSize})

}  // namespace opencudart::interposer
