// Sizes, counts and shapes at the edge of what a call takes.
#include <cudaTypedefs.h>

#include <cstdint>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

namespace {

constexpr CUmemLocation first_device{CU_MEM_LOCATION_TYPE_DEVICE, 0};

// The first channel of what `instruction` reads into %v from the texture in %p.
void show_texel(const std::string& instruction, CUtexObject texture) {
  const CUdeviceptr word = zeroed_word();
  const std::string store = "mov.u64 %p, " + std::to_string(word) + "; st.u32 [%p], %v;";
  MUST(launch(kernel(".reg .b32 %w;" + instruction + store), texture));
  show_word(word);
}

}  // namespace

TEST_CASE("a pool's largest size may be the largest number") {
  const std::string output = output_of({}, [] {
    start();
    const CUmemPoolProps properties{
        .allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = first_device, .maxSize = SIZE_MAX};
    CUmemoryPool pool = nullptr;
    CUdeviceptr word = 0;
    MUST(cuMemPoolCreate(&pool, &properties));
    show(cuMemAllocFromPoolAsync(&word, 4, pool, nullptr));
  });
  CHECK(output == "CUDA_SUCCESS ");
}

TEST_CASE("a copy of pageable memory cannot wrap around the address space") {
  const std::string output = output_of({}, [] {
    start();
    char bytes[2] = {};
    const auto first = reinterpret_cast<CUdeviceptr>(bytes);
    show(cuMemcpy(first, first + 1, SIZE_MAX));
  });
  CHECK(output == "CUDA_ERROR_INVALID_VALUE ");
}

TEST_CASE("a copy's offsets cannot lead out of registered memory into the pageable memory after it") {
  const std::string output = output_of({}, [] {
    start();
    alignas(4096) static char pages[2][4096];
    MUST(cuMemHostRegister(pages[0], sizeof pages[0], 0));
    CUDA_MEMCPY2D copy{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                       .srcDevice = zeroed_word(),
                       .dstMemoryType = CU_MEMORYTYPE_HOST,
                       .dstHost = pages[0],
                       .dstPitch = sizeof pages[0],
                       .WidthInBytes = 4,
                       .Height = 1};
    show(cuMemcpy2D(&copy));
    copy.dstY = 1;
    show(cuMemcpy2D(&copy));
  });
  CHECK(output == "CUDA_SUCCESS CUDA_ERROR_INVALID_VALUE ");
}

TEST_CASE("a captured set at no address is taken, and its graph cannot be instantiated") {
  const std::string output = output_of({}, [] {
    start();
    CUstream stream = new_stream();
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    show(cuMemsetD8Async(0, 0, 4, stream));
    MUST(cuStreamEndCapture(stream, &graph));
    show(cuGraphInstantiate(&executable, graph, 0));
  });
  CHECK(output == "CUDA_SUCCESS CUDA_ERROR_INVALID_VALUE ");
}

TEST_CASE("an older form stops at its first bad edge, whatever the count") {
  const std::string output = output_of({}, [] {
    start();
    void* remove = nullptr;
    CUgraph graph = nullptr;
    CUgraphNode none = nullptr;
    MUST(cuGetProcAddress("cuGraphRemoveDependencies", &remove, 10000, 0, nullptr));
    MUST(cuGraphCreate(&graph, 0));
    show(reinterpret_cast<PFN_cuGraphRemoveDependencies_v10000>(remove)(graph, &none, &none, SIZE_MAX));
  });
  CHECK(output == "CUDA_ERROR_INVALID_VALUE ");
}

TEST_CASE("a file with no end is refused") {
  const std::string output = output_of({{"CUDA_LOG_FILE", "stderr"}}, [] {
    start();
    CUmodule module = nullptr;
    show(cuModuleLoad(&module, "/dev/zero"));
  });
  CHECK(output.ends_with("CUDA_ERROR_INVALID_IMAGE "));
  CHECK_MESSAGE(mentions(output, "/dev/zero has not ended after 256 MiB"), output);
}

TEST_CASE("copied attributes cannot make too large a grid cooperative") {
  const std::string output = output_of({}, [] {
    start();
    CUgraph graph = nullptr;
    MUST(cuGraphCreate(&graph, 0));
    const auto add_kernel = [&](unsigned blocks) {
      CUdeviceptr word = 0;
      void* argument = &word;
      const CUDA_KERNEL_NODE_PARAMS call{kernel(""), blocks, 1, 1, 1, 1, 1, 0, &argument};
      CUgraphNode node = nullptr;
      MUST(cuGraphAddKernelNode(&node, graph, nullptr, 0, &call));
      return node;
    };
    CUgraphNode small = add_kernel(1);
    const CUkernelNodeAttrValue cooperative{.cooperative = 1};
    MUST(cuGraphKernelNodeSetAttribute(small, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &cooperative));
    show(cuGraphKernelNodeCopyAttributes(add_kernel(2), small));
    show(cuGraphKernelNodeCopyAttributes(add_kernel(1 << 30), small));
  });
  CHECK(output == "CUDA_SUCCESS CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE ");
}

TEST_CASE("a planar array, which has no texels of its own, cannot be mapped") {
  const std::string output = output_of({}, [] {
    start();
    const CUDA_ARRAY3D_DESCRIPTOR shape{
        64, 32, 0, CU_AD_FORMAT_NV12, 3, CUDA_ARRAY3D_VIDEO_ENCODE_DECODE | CUDA_ARRAY3D_DEFERRED_MAPPING};
    CUarrayMapInfo mapping{.resourceType = CU_RESOURCE_TYPE_ARRAY,
                           .memOperationType = CU_MEM_OPERATION_TYPE_UNMAP,
                           .deviceBitMask = 1};
    MUST(cuArray3DCreate(&mapping.resource.array, &shape));
    show(cuMemMapArrayAsync(&mapping, 1, nullptr));
  });
  CHECK(output == "CUDA_ERROR_INVALID_VALUE ");
}

TEST_CASE("a texture over less than one texel can be sampled") {
  const std::string output = output_of({}, [] {
    start();
    const CUdeviceptr word = zeroed_word();
    MUST(cuMemsetD32(word, 9, 1));
    const CUtexObject texture =
        new_texture({CU_RESOURCE_TYPE_PITCH2D, {.pitch2D = {word, CU_AD_FORMAT_UNSIGNED_INT32, 4, 1, 1, 32}}},
                    CU_TRSF_NORMALIZED_COORDINATES);
    show_texel("tex.2d.v4.u32.f32 {%v, %w, %w, %w}, [%p, {0f3F000000, 0f3F000000}];", texture);
  });
  CHECK(output == "9");
}

TEST_CASE("a texture runs on across mappings that touch") {
  const std::string output = output_of({}, [] {
    start();
    constexpr size_t unit = size_t{2} << 20;
    const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = first_device};
    const CUmemAccessDesc access{first_device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr range = 0;
    MUST(cuMemAddressReserve(&range, 2 * unit, 0, 0, 0));
    for (const CUdeviceptr half : {range, range + unit}) {
      CUmemGenericAllocationHandle pages = 0;
      MUST(cuMemCreate(&pages, unit, &properties, 0));
      MUST(cuMemMap(half, unit, 0, pages, 0));
    }
    MUST(cuMemSetAccess(range, 2 * unit, &access, 1));
    MUST(cuMemsetD32(range + unit, 9, 1));
    const CUtexObject texture =
        new_texture({CU_RESOURCE_TYPE_LINEAR, {.linear = {range, CU_AD_FORMAT_UNSIGNED_INT32, 1, 2 * unit}}});
    show_texel("tex.1d.v4.u32.s32 {%v, %w, %w, %w}, [%p, {" + std::to_string(unit / 4) + "}];", texture);
  });
  CHECK(output == "9");
}
