// Copies and sets.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyHtoD, _v2, 3020, _ptds, 7000, (dstDevice, srcHost, ByteCount), dstDevice, srcHost, ByteCount,
    Copies{at("dstDevice", dstDevice), at("srcHost", srcHost), {ByteCount}, host_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyDtoH, _v2, 3020, _ptds, 7000, (dstHost, srcDevice, ByteCount), dstHost, srcDevice, ByteCount,
    Copies{at("dstHost", dstHost), at("srcDevice", srcDevice), {ByteCount}, device_to_host})
OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyDtoD, _v2, 3020, _ptds, 7000, (dstDevice, srcDevice, ByteCount), dstDevice, srcDevice, ByteCount,
    Copies{at("dstDevice", dstDevice), at("srcDevice", srcDevice), {ByteCount}, device_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyDtoA, _v2, 3020, _ptds, 7000,
                                (dstArray, dstOffset, srcDevice, ByteCount), dstArray, dstOffset, srcDevice,
                                ByteCount,
                                Copies{in_array, at("srcDevice", srcDevice), {ByteCount}, device_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyAtoD, _v2, 3020, _ptds, 7000,
                                (dstDevice, srcArray, srcOffset, ByteCount), dstDevice, srcArray, srcOffset,
                                ByteCount,
                                Copies{at("dstDevice", dstDevice), in_array, {ByteCount}, device_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyHtoA, _v2, 3020, _ptds, 7000,
                                (dstArray, dstOffset, srcHost, ByteCount), dstArray, dstOffset, srcHost,
                                ByteCount,
                                Copies{in_array, at("srcHost", srcHost), {ByteCount}, host_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyAtoH, _v2, 3020, _ptds, 7000,
                                (dstHost, srcArray, srcOffset, ByteCount), dstHost, srcArray, srcOffset,
                                ByteCount,
                                Copies{at("dstHost", dstHost), in_array, {ByteCount}, device_to_host})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyAtoA, _v2, 3020, _ptds, 7000,
                                (dstArray, dstOffset, srcArray, srcOffset, ByteCount), dstArray, dstOffset,
                                srcArray, srcOffset, ByteCount,
                                Copies{in_array, in_array, {ByteCount}, device_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyHtoAAsync, _v2, 3020, _ptsz, 7000,
                                (dstArray, dstOffset, srcHost, ByteCount, hStream), dstArray, dstOffset,
                                srcHost, ByteCount, hStream,
                                Copies{in_array, at("srcHost", srcHost), {ByteCount}, host_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyAtoHAsync, _v2, 3020, _ptsz, 7000,
                                (dstHost, srcArray, srcOffset, ByteCount, hStream), dstHost, srcArray,
                                srcOffset, ByteCount, hStream,
                                Copies{at("dstHost", dstHost), in_array, {ByteCount}, device_to_host})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy2D, _v2, 3020, _ptds, 7000, (pCopy), pCopy, copies(pCopy))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy2DUnaligned, _v2, 3020, _ptds, 7000, (pCopy), pCopy, copies(pCopy))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy3D, _v2, 3020, _ptds, 7000, (pCopy), pCopy, copies(pCopy))
OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyHtoDAsync, _v2, 3020, _ptsz, 7000, (dstDevice, srcHost, ByteCount, hStream), dstDevice, srcHost,
    ByteCount, hStream,
    Copies{at("dstDevice", dstDevice), at("srcHost", srcHost), {ByteCount}, host_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyDtoHAsync, _v2, 3020, _ptsz, 7000, (dstHost, srcDevice, ByteCount, hStream), dstHost, srcDevice,
    ByteCount, hStream,
    Copies{at("dstHost", dstHost), at("srcDevice", srcDevice), {ByteCount}, device_to_host})
OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyDtoDAsync, _v2, 3020, _ptsz, 7000, (dstDevice, srcDevice, ByteCount, hStream), dstDevice,
    srcDevice, ByteCount, hStream,
    Copies{at("dstDevice", dstDevice), at("srcDevice", srcDevice), {ByteCount}, device_to_device})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy2DAsync, _v2, 3020, _ptsz, 7000, (pCopy, hStream), pCopy, hStream,
                                copies(pCopy))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy3DAsync, _v2, 3020, _ptsz, 7000, (pCopy, hStream), pCopy, hStream,
                                copies(pCopy))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD8, _v2, 3020, _ptds, 7000, (dstDevice, uc, N), dstDevice, uc, N,
                                Sets{at("dstDevice", dstDevice), {N}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD16, _v2, 3020, _ptds, 7000, (dstDevice, us, N), dstDevice, us, N,
                                Sets{at("dstDevice", dstDevice), {N * 2}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD32, _v2, 3020, _ptds, 7000, (dstDevice, ui, N), dstDevice, ui, N,
                                Sets{at("dstDevice", dstDevice), {N * 4}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD2D8, _v2, 3020, _ptds, 7000,
                                (dstDevice, dstPitch, uc, Width, Height), dstDevice, dstPitch, uc, Width,
                                Height, Sets{at("dstDevice", dstDevice, dstPitch), {Width, Height}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD2D16, _v2, 3020, _ptds, 7000,
                                (dstDevice, dstPitch, us, Width, Height), dstDevice, dstPitch, us, Width,
                                Height, Sets{at("dstDevice", dstDevice, dstPitch), {Width * 2, Height}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD2D32, _v2, 3020, _ptds, 7000,
                                (dstDevice, dstPitch, ui, Width, Height), dstDevice, dstPitch, ui, Width,
                                Height, Sets{at("dstDevice", dstDevice, dstPitch), {Width * 4, Height}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy, , 4000, _ptds, 7000, (dst, src, ByteCount), dst, src, ByteCount,
                                Copies{at("dst", dst), at("src", src), {ByteCount}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyAsync, , 4000, _ptsz, 7000, (dst, src, ByteCount, hStream), dst, src,
                                ByteCount, hStream, Copies{at("dst", dst), at("src", src), {ByteCount}})
OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyPeer, , 4000, _ptds, 7000, (dstDevice, dstContext, srcDevice, srcContext, ByteCount), dstDevice,
    dstContext, srcDevice, srcContext, ByteCount,
    Copies{at("dstDevice", dstDevice), at("srcDevice", srcDevice), {ByteCount}, between_devices})
OPENCUDART_INTERPOSE_PER_THREAD(
    cuMemcpyPeerAsync, , 4000, _ptsz, 7000,
    (dstDevice, dstContext, srcDevice, srcContext, ByteCount, hStream), dstDevice, dstContext, srcDevice,
    srcContext, ByteCount, hStream,
    Copies{at("dstDevice", dstDevice), at("srcDevice", srcDevice), {ByteCount}, between_devices})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy3DPeer, , 4000, _ptds, 7000, (pCopy), pCopy, copies(pCopy))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy3DPeerAsync, , 4000, _ptsz, 7000, (pCopy, hStream), pCopy, hStream,
                                copies(pCopy))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpyBatchAsync, , 12080, _ptsz, 12080,
                                (dsts, srcs, sizes, count, attrs, attrIdxs, numAttrs, failIdx, hStream),
                                Elements{dsts}, Elements{srcs}, Elements{sizes}, count, Elements{attrs},
                                Elements{attrIdxs}, numAttrs, Out{failIdx}, hStream,
                                copies_batch(sizes, count))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemcpy3DBatchAsync, , 12080, _ptsz, 12080,
                                (numParams, opList, failIdx, flags, hStream), numParams, Elements{opList},
                                Out{failIdx}, Flags{flags}, hStream, copies_batch(opList, numParams))
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD8Async, , 3020, _ptsz, 7000, (dstDevice, uc, N, hStream), dstDevice,
                                uc, N, hStream, Sets{at("dstDevice", dstDevice), {N}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD16Async, , 3020, _ptsz, 7000, (dstDevice, us, N, hStream), dstDevice,
                                us, N, hStream, Sets{at("dstDevice", dstDevice), {N * 2}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD32Async, , 3020, _ptsz, 7000, (dstDevice, ui, N, hStream), dstDevice,
                                ui, N, hStream, Sets{at("dstDevice", dstDevice), {N * 4}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD2D8Async, , 3020, _ptsz, 7000,
                                (dstDevice, dstPitch, uc, Width, Height, hStream), dstDevice, dstPitch, uc,
                                Width, Height, hStream,
                                Sets{at("dstDevice", dstDevice, dstPitch), {Width, Height}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD2D16Async, , 3020, _ptsz, 7000,
                                (dstDevice, dstPitch, us, Width, Height, hStream), dstDevice, dstPitch, us,
                                Width, Height, hStream,
                                Sets{at("dstDevice", dstDevice, dstPitch), {Width * 2, Height}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemsetD2D32Async, , 3020, _ptsz, 7000,
                                (dstDevice, dstPitch, ui, Width, Height, hStream), dstDevice, dstPitch, ui,
                                Width, Height, hStream,
                                Sets{at("dstDevice", dstDevice, dstPitch), {Width * 4, Height}})
OPENCUDART_INTERPOSE_PER_THREAD(cuMemBatchDecompressAsync, , 12060, _ptsz, 12060,
                                (paramsArray, count, flags, errorIndex, stream), Elements{paramsArray}, count,
                                flags, Out{errorIndex}, stream)

}  // namespace opencudart::interposer
