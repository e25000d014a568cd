// Arrays, textures, surfaces and tensor maps.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuArrayCreate, _v2, 3020, (pHandle, pAllocateArray), Out{pHandle}, pAllocateArray,
                     allocates_array(pHandle, pAllocateArray))
OPENCUDART_INTERPOSE(cuArrayGetDescriptor, _v2, 3020, (pArrayDescriptor, hArray), Out{pArrayDescriptor},
                     hArray)
OPENCUDART_INTERPOSE(cuArrayGetSparseProperties, , 11010, (sparseProperties, array), Out{sparseProperties},
                     array)
OPENCUDART_INTERPOSE(cuMipmappedArrayGetSparseProperties, , 11010, (sparseProperties, mipmap),
                     Out{sparseProperties}, mipmap)
OPENCUDART_INTERPOSE(cuArrayGetMemoryRequirements, , 11060, (memoryRequirements, array, device),
                     Out{memoryRequirements}, array, device)
OPENCUDART_INTERPOSE(cuMipmappedArrayGetMemoryRequirements, , 11060, (memoryRequirements, mipmap, device),
                     Out{memoryRequirements}, mipmap, device)
OPENCUDART_INTERPOSE(cuArrayGetPlane, , 11020, (pPlaneArray, hArray, planeIdx), Out{pPlaneArray}, hArray,
                     planeIdx)
OPENCUDART_INTERPOSE(cuArrayDestroy, , 2000, (hArray), hArray, Releases{Resource::array, hArray})
OPENCUDART_INTERPOSE(cuArray3DCreate, _v2, 3020, (pHandle, pAllocateArray), Out{pHandle}, pAllocateArray,
                     allocates_array(pHandle, pAllocateArray))
OPENCUDART_INTERPOSE(cuArray3DGetDescriptor, _v2, 3020, (pArrayDescriptor, hArray), Out{pArrayDescriptor},
                     hArray)
OPENCUDART_INTERPOSE(cuMipmappedArrayCreate, , 5000, (pHandle, pMipmappedArrayDesc, numMipmapLevels),
                     Out{pHandle}, pMipmappedArrayDesc, numMipmapLevels,
                     allocates_array(pHandle, pMipmappedArrayDesc, numMipmapLevels))
OPENCUDART_INTERPOSE(cuMipmappedArrayGetLevel, , 5000, (pLevelArray, hMipmappedArray, level),
                     Out{pLevelArray}, hMipmappedArray, level)
OPENCUDART_INTERPOSE(cuMipmappedArrayDestroy, , 5000, (hMipmappedArray), hMipmappedArray,
                     Releases{Resource::array, hMipmappedArray})
OPENCUDART_INTERPOSE(cuTexObjectCreate, , 5000, (pTexObject, pResDesc, pTexDesc, pResViewDesc),
                     Out{pTexObject}, pResDesc, pTexDesc, pResViewDesc,
                     Acquires{Resource::texture_object, pTexObject})
OPENCUDART_INTERPOSE(cuTexObjectDestroy, , 5000, (texObject), texObject,
                     Releases{Resource::texture_object, texObject})
OPENCUDART_INTERPOSE(cuTexObjectGetResourceDesc, , 5000, (pResDesc, texObject), Out{pResDesc}, texObject)
OPENCUDART_INTERPOSE(cuTexObjectGetTextureDesc, , 5000, (pTexDesc, texObject), Out{pTexDesc}, texObject)
OPENCUDART_INTERPOSE(cuTexObjectGetResourceViewDesc, , 5000, (pResViewDesc, texObject), Out{pResViewDesc},
                     texObject)
OPENCUDART_INTERPOSE(cuSurfObjectCreate, , 5000, (pSurfObject, pResDesc), Out{pSurfObject}, pResDesc,
                     Acquires{Resource::surface_object, pSurfObject})
OPENCUDART_INTERPOSE(cuSurfObjectDestroy, , 5000, (surfObject), surfObject,
                     Releases{Resource::surface_object, surfObject})
OPENCUDART_INTERPOSE(cuSurfObjectGetResourceDesc, , 5000, (pResDesc, surfObject), Out{pResDesc}, surfObject)
OPENCUDART_INTERPOSE(cuTensorMapEncodeTiled, , 12000,
                     (tensorMap, tensorDataType, tensorRank, globalAddress, globalDim, globalStrides, boxDim,
                      elementStrides, interleave, swizzle, l2Promotion, oobFill),
                     Out{tensorMap}, tensorDataType, tensorRank, globalAddress, globalDim, globalStrides,
                     boxDim, elementStrides, interleave, swizzle, l2Promotion, oobFill)
OPENCUDART_INTERPOSE(cuTensorMapEncodeIm2col, , 12000,
                     (tensorMap, tensorDataType, tensorRank, globalAddress, globalDim, globalStrides,
                      pixelBoxLowerCorner, pixelBoxUpperCorner, channelsPerPixel, pixelsPerColumn,
                      elementStrides, interleave, swizzle, l2Promotion, oobFill),
                     Out{tensorMap}, tensorDataType, tensorRank, globalAddress, globalDim, globalStrides,
                     pixelBoxLowerCorner, pixelBoxUpperCorner, channelsPerPixel, pixelsPerColumn,
                     elementStrides, interleave, swizzle, l2Promotion, oobFill)
OPENCUDART_INTERPOSE(cuTensorMapReplaceAddress, , 12000, (tensorMap, globalAddress), Out{tensorMap},
                     globalAddress)
OPENCUDART_INTERPOSE(cuTensorMapEncodeIm2colWide, , 12080,
                     (tensorMap, tensorDataType, tensorRank, globalAddress, globalDim, globalStrides,
                      pixelBoxLowerCornerWidth, pixelBoxUpperCornerWidth, channelsPerPixel, pixelsPerColumn,
                      elementStrides, interleave, mode, swizzle, l2Promotion, oobFill),
                     Out{tensorMap}, tensorDataType, tensorRank, globalAddress, globalDim, globalStrides,
                     pixelBoxLowerCornerWidth, pixelBoxUpperCornerWidth, channelsPerPixel, pixelsPerColumn,
                     elementStrides, interleave, mode, swizzle, l2Promotion, oobFill)
OPENCUDART_INTERPOSE_PER_THREAD(cuMemMapArrayAsync, , 11010, _ptsz, 11010, (mapInfoList, count, hStream),
                                Elements{mapInfoList}, count, hStream)

}  // namespace opencudart::interposer
