// Copies and sets in one, two and three dimensions, and which of them wait.
#include <numeric>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

std::vector<unsigned char> counting(size_t bytes) {
  std::vector<unsigned char> values(bytes);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

}  // namespace

COMPAT_CASE("copy/linear copies and sets check their ranges") {
  CUcontext context = start();
  auto host = counting(256);
  uint32_t* locked = pinned(100);
  const CUdeviceptr a = zeroed(100);
  const CUdeviceptr b = zeroed(100);
  OBSERVE(cuMemcpyHtoD(a, host.data(), 100));
  OBSERVE(cuMemcpyDtoD(b + 1, a + 10, 4));
  OBSERVE(cuMemcpy(address(locked), b, 8));
  OBSERVE(hex(locked, 8));
  OBSERVE(cuMemcpy(address(host.data() + 200), address(host.data()), 4));
  OBSERVE(hex(host.data() + 199, 6));
  OBSERVE(cuMemcpyPeer(b, context, a, context, 3));
  OBSERVE(hex_at(b, 8));
  OBSERVE(cuMemcpyPeer(b, nullptr, a, nullptr, 3));
  OBSERVE(cuMemcpyHtoD(a, host.data(), 101));
  OBSERVE(cuMemcpyHtoD(a + 100, host.data(), 1));
  OBSERVE(cuMemcpyHtoD(0, host.data(), 4));
  OBSERVE(cuMemcpyHtoD(a, nullptr, 4));
  OBSERVE(cuMemcpyHtoD(0, nullptr, 0));
  OBSERVE(cuMemcpyHtoD(address(host.data() + 8), host.data(), 4));
  OBSERVE(cuMemcpyHtoD(address(locked), host.data(), 4));
  OBSERVE(cuMemcpyHtoD(a, reinterpret_cast<void*>(b), 4));
  OBSERVE(cuMemcpyDtoH(host.data(), a + 1, 100));
  OBSERVE(cuMemcpyDtoH(nullptr, a, 4));
  OBSERVE(cuMemcpyDtoH(reinterpret_cast<void*>(b), a, 4));
  OBSERVE(cuMemcpyDtoH(locked, zeroed(200), 101));
  OBSERVE(cuMemcpyDtoD(a, address(host.data()), 4));
  OBSERVE(cuMemcpyDtoD(a, address(locked), 4));
  OBSERVE(cuMemcpyDtoD(a, a, 4));
  OBSERVE(cuMemcpy(a, b, 101));
  OBSERVE(cuMemcpy(a, 0, 4));

  OBSERVE(cuMemsetD8(a, 0x11, 100));
  OBSERVE(cuMemsetD16(a + 2, 0x2233, 2));
  OBSERVE(cuMemsetD32(a + 8, 0x44556677, 1));
  OBSERVE(cuMemsetD2D8(a + 16, 4, 0x88, 1, 2));
  OBSERVE(cuMemsetD2D16(a + 24, 4, 0x99aa, 1, 2));
  OBSERVE(cuMemsetD2D32(a + 32, 8, 0xbbccddee, 1, 2));
  OBSERVE(hex_at(a, 48));
  OBSERVE(cuMemsetD8(a, 0, 101));
  OBSERVE(cuMemsetD16(a + 1, 0, 1));
  OBSERVE(cuMemsetD32(a + 2, 0, 1));
  OBSERVE(cuMemsetD32(a + 2, 0, 0));
  OBSERVE(cuMemsetD8(0, 0, 1));
  OBSERVE(cuMemsetD8(address(host.data()), 0, 1));
  OBSERVE(cuMemsetD8(address(locked), 0, 1));
  OBSERVE(cuMemsetD2D8(a, 4, 0, 5, 2));
  OBSERVE(cuMemsetD2D8(a, 4, 0, 5, 1));
  OBSERVE(cuMemsetD2D8(a, 96, 0, 4, 2));
  OBSERVE(cuMemsetD2D8(a, 96, 0, 5, 2));
  OBSERVE(cuMemsetD2D32(a, 6, 0, 1, 2));
  OBSERVE(cuMemsetD2D32(a, 6, 0, 1, 1));
  OBSERVE(cuMemsetD2D8(0, 0, 0, 4, 0));
}

COMPAT_CASE("copy/pitched copies check pitches, offsets and extents") {
  start();
  auto host = counting(256);
  const CUdeviceptr block = zeroed(96);
  const CUDA_MEMCPY2D flat{.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = host.data(),
                           .srcPitch = 16,
                           .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                           .dstDevice = block,
                           .dstPitch = 8,
                           .WidthInBytes = 4,
                           .Height = 3};
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.srcXInBytes = 1, p.srcY = 2, p.dstXInBytes = 3, p.dstY = 1);
  OBSERVE(hex_at(block, 40));
  OBSERVE(cuMemcpy2D(nullptr));
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstPitch = 3);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstPitch = 3, p.Height = 1);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstPitch = 0);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstPitch = 0, p.Height = 1);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstXInBytes = 5);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstXInBytes = 5, p.Height = 1);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstY = 10);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstPitch = size_t{1} << 32, p.Height = 1);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.WidthInBytes = 0, p.dstDevice = 0);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.Height = 0, p.dstMemoryType = CUmemorytype{});
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstMemoryType = CUmemorytype{});
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.dstMemoryType = CU_MEMORYTYPE_ARRAY);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.srcHost = nullptr);
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                  p.srcDevice = address(p.srcHost));
  OBSERVE_CHANGED(cuMemcpy2D(&p), flat, p.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                  p.srcDevice = address(p.srcHost));
  OBSERVE_CHANGED(cuMemcpy2DUnaligned(&p), flat, p.dstPitch = 3);
  OBSERVE_CHANGED(cuMemcpy2DUnaligned(&p), flat, p.dstXInBytes = 5);
  OBSERVE_CHANGED(cuMemcpy2DAsync(&p, nullptr), flat, p.dstPitch = 7);

  PREPARE(cuMemsetD8(block, 0, 96));
  const CUDA_MEMCPY3D box{.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = host.data(),
                          .srcPitch = 16,
                          .srcHeight = 4,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = block,
                          .dstPitch = 8,
                          .dstHeight = 3,
                          .WidthInBytes = 4,
                          .Height = 2,
                          .Depth = 2};
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.srcZ = 1, p.dstXInBytes = 1, p.dstY = 1, p.dstZ = 2);
  OBSERVE(hex_at(block, 96));
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstZ = 3);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstY = 2);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstY = 2, p.Depth = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstXInBytes = 5);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstHeight = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstHeight = 1, p.Depth = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstHeight = 0);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstHeight = 0, p.Depth = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstPitch = 0);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstPitch = 3, p.Height = 1, p.Depth = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.dstPitch = 3, p.Height = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.Depth = 0, p.dstDevice = 0);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.srcLOD = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), box, p.reserved0 = &p);
}

COMPAT_CASE("copy/arrays as source and destination") {
  start();
  auto host = counting(256);
  unsigned char back[64] = {};
  CUarray line = new_array({16, 0, 0, CU_AD_FORMAT_UNSIGNED_INT16, 2, 0});
  CUarray other_line = new_array({64, 0, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1, 0});
  CUarray plane = new_array({4, 4, 0, CU_AD_FORMAT_FLOAT, 1, 0});
  CUarray volume = new_array({4, 4, 4, CU_AD_FORMAT_FLOAT, 1, 0});
  const CUdeviceptr block = zeroed(64);
  OBSERVE(cuMemcpyHtoA(line, 0, host.data(), 64));
  OBSERVE(cuMemcpyAtoD(block, line, 8, 8));
  OBSERVE(cuMemcpyDtoA(line, 0, block, 4));
  OBSERVE(cuMemcpyAtoH(back, line, 0, 12));
  OBSERVE(hex(back, 12));
  OBSERVE(cuMemcpyAtoA(other_line, 0, line, 0, 8));
  OBSERVE(cuMemcpyHtoA(line, 4, host.data(), 64));
  OBSERVE(cuMemcpyHtoA(line, 1, host.data(), 4));
  OBSERVE(cuMemcpyHtoA(line, 0, host.data(), 3));
  OBSERVE(cuMemcpyHtoA(nullptr, 0, host.data(), 4));
  OBSERVE(cuMemcpyHtoA(plane, 0, host.data(), 16));
  OBSERVE(cuMemcpyHtoA(plane, 0, host.data(), 32));
  OBSERVE(cuMemcpyHtoA(plane, 16, host.data(), 16));

  const CUDA_MEMCPY3D fill{.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = host.data(),
                           .srcPitch = 16,
                           .srcHeight = 4,
                           .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                           .dstArray = volume,
                           .WidthInBytes = 16,
                           .Height = 4,
                           .Depth = 4};
  OBSERVE(cuMemcpy3D(&fill));
  const CUDA_MEMCPY3D read{.srcXInBytes = 4,
                           .srcY = 1,
                           .srcZ = 2,
                           .srcMemoryType = CU_MEMORYTYPE_ARRAY,
                           .srcArray = volume,
                           .dstMemoryType = CU_MEMORYTYPE_HOST,
                           .dstHost = back,
                           .dstPitch = 8,
                           .dstHeight = 2,
                           .WidthInBytes = 8,
                           .Height = 2,
                           .Depth = 2};
  OBSERVE(cuMemcpy3D(&read));
  OBSERVE(hex(back, 32));
  OBSERVE_CHANGED(cuMemcpy3D(&p), read, p.srcXInBytes = 12);
  OBSERVE_CHANGED(cuMemcpy3D(&p), read, p.srcXInBytes = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), read, p.WidthInBytes = 7);
  OBSERVE_CHANGED(cuMemcpy3D(&p), read, p.srcY = 3);
  OBSERVE_CHANGED(cuMemcpy3D(&p), read, p.srcZ = 3);
  OBSERVE_CHANGED(cuMemcpy3D(&p), fill, p.dstArray = plane);
  OBSERVE_CHANGED(cuMemcpy3D(&p), fill, p.dstArray = plane, p.Depth = 1);
  OBSERVE_CHANGED(cuMemcpy3D(&p), fill, p.dstArray = line, p.Height = 1, p.Depth = 1);
}

COMPAT_CASE("copy/batches") {
  start();
  auto host = counting(64);
  CUstream stream = new_stream();
  const CUdeviceptr block = zeroed(32);
  CUdeviceptr to[] = {block, block + 8};
  CUdeviceptr from[] = {address(host.data() + 1), address(host.data() + 32)};
  size_t sizes[] = {4, 2};
  size_t first = 0;
  CUmemcpyAttributes attributes{.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  OBSERVE(cuMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, stream));
  OBSERVE(hex_at(block, 12));
  OBSERVE(cuMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, nullptr));
  OBSERVE(cuMemcpyBatchAsync(to, from, sizes, 0, &attributes, &first, 1, stream));
  OBSERVE(cuMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 0, stream));
  OBSERVE_CHANGED(cuMemcpyBatchAsync(to, from, sizes, 2, &attributes, &p, 1, stream), first, p = 1);
  OBSERVE_CHANGED(cuMemcpyBatchAsync(to, from, &p, 1, &attributes, &first, 1, stream), first, p = 0);
  OBSERVE_CHANGED(cuMemcpyBatchAsync(to, from, &p, 1, &attributes, &first, 1, stream), first, p = 33);
  OBSERVE_CHANGED(cuMemcpyBatchAsync(to, from, sizes, 2, &p, &first, 1, stream), attributes, p = {});

  CUDA_MEMCPY3D_BATCH_OP box{.extent = {2, 2, 2}, .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  box.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {address(host.data()), 8, 4}}};
  box.dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {block, 0, 0}}};
  OBSERVE(cuMemcpy3DBatchAsync(1, &box, 0, stream));
  OBSERVE(hex_at(block, 12));
  OBSERVE(cuMemcpy3DBatchAsync(1, &box, 1, stream));
  OBSERVE(cuMemcpy3DBatchAsync(0, &box, 0, stream));
  OBSERVE_CHANGED(cuMemcpy3DBatchAsync(1, &p, 0, stream), box, p.src.op.ptr.rowLength = 1);
  OBSERVE_CHANGED(cuMemcpy3DBatchAsync(1, &p, 0, stream), box, p.extent.depth = 0);
}

COMPAT_CASE("copy/which synchronous calls wait for the stream") {
  start();
  const CUdeviceptr a = zeroed(64);
  const CUdeviceptr b = zeroed(64);
  uint32_t* locked = pinned(64);
  uint32_t plain[16] = {};
  PREPARE(cuMemcpyDtoD(a, b, 64));
  OBSERVE_WAIT(nullptr, cuMemcpyHtoD(a, plain, 64));
  OBSERVE_WAIT(nullptr, cuMemcpyHtoD(a, locked, 64));
  OBSERVE_WAIT(nullptr, cuMemcpyDtoH(locked, a, 64));
  OBSERVE_WAIT(nullptr, cuMemcpyDtoD(a, b, 64));
  OBSERVE_WAIT(nullptr, cuMemcpy(address(plain), address(locked), 64));
  OBSERVE_WAIT(nullptr, cuMemsetD8(a, 0, 64));
  OBSERVE_WAIT(nullptr, cuMemsetD8(address(locked), 0, 64));
}

COMPAT_CASE("copy/which asynchronous calls wait for the stream") {
  start();
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  const CUdeviceptr block = zeroed(64);
  uint32_t* locked = pinned(64);
  uint32_t plain[16] = {41};
  OBSERVE_WAIT(stream, cuMemcpyHtoDAsync(block, plain, 64, stream));
  OBSERVE_WAIT(stream, cuMemcpyHtoDAsync(block, locked, 64, stream));
  OBSERVE_WAIT(stream, cuMemcpyDtoHAsync(locked, block, 64, stream));
  OBSERVE_WAIT(stream, cuMemcpyDtoHAsync(plain, block, 64, stream));
  OBSERVE_WAIT(stream, cuMemcpyAsync(address(plain), address(locked), 64, stream));
  OBSERVE_WAIT(stream, cuMemcpyAsync(address(locked + 8), address(locked), 4, stream));
  {
    const Gate gate{stream};
    plain[0] = locked[0] = 1;
    PREPARE(cuMemcpyHtoDAsync(block, plain, 4, stream));
    PREPARE(cuMemcpyHtoDAsync(block + 4, locked, 4, stream));
    plain[0] = locked[0] = 2;
  }
  OBSERVE(word_at(block));
  OBSERVE(word_at(block + 4));
  OBSERVE_WAIT(stream, cuMemFree(block));
  OBSERVE_WAIT(stream, cuMemFreeHost(locked));
}
