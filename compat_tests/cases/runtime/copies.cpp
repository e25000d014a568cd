// Copies and sets of linear memory.
#include <cstring>

#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

namespace {

struct Memory {
  const char* name;
  int* values;
};

std::vector<Memory> every_kind_of_memory() {
  return {{"pageable", pageable_ints()},
          {"pinned", pinned_ints()},
          {"device", device_ints()},
          {"managed", managed_ints()}};
}

void fill(int* memory, int first) {
  PREPARE(cudaMemcpy(memory, pageable_ints(8, first), 8 * sizeof(int), cudaMemcpyDefault));
  PREPARE(cudaDeviceSynchronize());
}

// Tries the copy with every kind, from and to every sort of memory.
void sweep(const char* shape, const std::function<cudaError_t(void*, void*, cudaMemcpyKind)>& copy) {
  static const auto sources = every_kind_of_memory();
  static const auto destinations = every_kind_of_memory();
  for (const Memory& from : sources) {
    for (const Memory& to : destinations) {
      for (int number = 0; number <= 5; ++number) {
        fill(to.values, 100);
        const cudaError_t result = copy(to.values, from.values, static_cast<cudaMemcpyKind>(number));
        observe(words(shape, from.name, "to", to.name, "kind", number),
                words(result, contents(to.values, 6)));
      }
    }
  }
}

}  // namespace

COMPAT_CASE("copy/each kind, between each sort of memory, in each shape") {
  cudaStream_t stream = a_stream();
  sweep("1D", [](void* to, void* from, auto kind) { return cudaMemcpy(to, from, 12, kind); });
  sweep("1D async",
        [&](void* to, void* from, auto kind) { return cudaMemcpyAsync(to, from, 12, kind, stream); });
  sweep("2D", [](void* to, void* from, auto kind) { return cudaMemcpy2D(to, 12, from, 16, 8, 2, kind); });
  sweep("2D async", [&](void* to, void* from, auto kind) {
    return cudaMemcpy2DAsync(to, 12, from, 16, 8, 2, kind, stream);
  });
  sweep("3D", [](void* to, void* from, auto kind) {
    return cudaMemcpy3D(kept(cudaMemcpy3DParms{
        .srcPtr = {from, 16, 16, 1}, .dstPtr = {to, 12, 12, 1}, .extent = {8, 1, 2}, .kind = kind}));
  });
}

COMPAT_CASE("copy/an empty copy succeeds, and one that overruns writes nothing") {
  const auto nonsense = static_cast<cudaMemcpyKind>(7);
  OBSERVE(cudaMemcpy(nullptr, nullptr, 0, nonsense));
  OBSERVE(cudaMemcpyAsync(nullptr, nullptr, 0, nonsense, nullptr));
  OBSERVE(cudaMemcpy2D(nullptr, 0, nullptr, 0, 0, 4, nonsense));
  OBSERVE(cudaMemcpy2D(nullptr, 0, nullptr, 0, 4, 0, nonsense));
  OBSERVE(cudaMemcpy3D(kept<cudaMemcpy3DParms>()));
  OBSERVE(cudaMemcpy3DPeer(kept<cudaMemcpy3DPeerParms>()));
  OBSERVE(cudaMemcpyPeer(nullptr, 99, nullptr, 99, 0));
  OBSERVE(cudaMemcpyToSymbol(nullptr, nullptr, 0, 0, nonsense));
  OBSERVE(cudaMemset(nullptr, 0, 0));
  OBSERVE(cudaMemset2D(nullptr, 0, 0, 4, 0));
  OBSERVE(cudaMemset3D({}, 0, {4, 4, 0}));

  int* device = device_ints();
  int* host = pageable_ints(512, 1000);
  OBSERVE(cudaMemcpy(device, host, 1025, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemcpy(host, device + 1, 1024, cudaMemcpyDeviceToHost));
  OBSERVE(cudaMemcpy2D(device, 512, host, 16, 16, 3, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemset(device, 9, 1025));
  OBSERVE(cudaMemset2D(device, 512, 9, 16, 3));
  OBSERVE(cudaMemset(host, 9, 4));
  OBSERVE(contents(device, 2));
  OBSERVE(contents(host, 2));
}

COMPAT_CASE("copy/pitches and slices must hold the extent") {
  int* device = device_ints();
  int* host = pinned_ints();
  for (const size_t height : {1, 2}) {
    for (const size_t pitch : {size_t{0}, size_t{8}, size_t{16}, size_t{17}}) {
      observe(words("dpitch", pitch, "height", height),
              cudaMemcpy2D(device, pitch, host, 16, 16, height, cudaMemcpyHostToDevice));
      observe(words("spitch", pitch, "height", height),
              cudaMemcpy2DAsync(host, 16, device, pitch, 16, height, cudaMemcpyDeviceToHost, nullptr));
      observe(words("set, pitch", pitch, "height", height), cudaMemset2D(device, pitch, 0, 16, height));
      for (const size_t depth : {1, 2}) {
        for (const size_t rows : {0, 1, 2, 3}) {
          const cudaPitchedPtr volume{device, pitch, 16, rows};
          const cudaMemcpy3DParms copy{.srcPtr = {host, 16, 16, 2},
                                       .dstPtr = volume,
                                       .extent = {16, height, depth},
                                       .kind = cudaMemcpyHostToDevice};
          observe(words("3D pitch", pitch, "rows", rows, "height", height, "depth", depth),
                  words("copy", cudaMemcpy3D(&copy), "set", cudaMemset3D(volume, 0, copy.extent)));
        }
      }
    }
  }
  for (const cudaPos start :
       {cudaPos{8, 0, 0}, cudaPos{12, 0, 0}, cudaPos{0, 1, 0}, cudaPos{0, 3, 0}, cudaPos{0, 0, 99}}) {
    const cudaMemcpy3DParms copy{.srcPtr = {host, 16, 16, 3},
                                 .dstPos = start,
                                 .dstPtr = {device, 16, 16, 3},
                                 .extent = {8, 2, 2},
                                 .kind = cudaMemcpyHostToDevice};
    observe(words("3D at", start), cudaMemcpy3D(&copy));
  }
}

COMPAT_CASE("copy/volumes, peers, batches and sets touch just their bytes") {
  cudaStream_t stream = a_stream();
  int* from = device_ints(64, 100);
  int* to = device_ints(64);
  const cudaMemcpy3DParms copy{.srcPos = {4, 1, 0},
                               .srcPtr = {from, 12, 12, 3},
                               .dstPos = {0, 0, 1},
                               .dstPtr = {to, 8, 8, 2},
                               .extent = {4, 2, 2},
                               .kind = cudaMemcpyDeviceToDevice};
  OBSERVE(cudaMemcpy3DAsync(&copy, stream));
  OBSERVE(contents(to, 14));
  const cudaMemcpy3DPeerParms peer{
      .srcPtr = {from, 12, 12, 3}, .dstPos = {4, 0, 0}, .dstPtr = {to, 8, 8, 2}, .extent = {4, 2, 1}};
  OBSERVE(cudaMemcpy3DPeer(&peer));
  OBSERVE(contents(to, 6));
  OBSERVE(cudaMemset(to, 0, 8));
  OBSERVE(contents(to, 3));
  OBSERVE(cudaMemcpy3DPeerAsync(&peer, stream));
  OBSERVE(contents(to, 3));
  OBSERVE(cudaMemcpyPeer(to, 0, from + 7, 0, 4));
  OBSERVE(cudaMemcpyPeerAsync(to + 1, 0, from + 9, 0, 4, stream));
  OBSERVE(contents(to, 3));

  to = device_ints(64);
  OBSERVE(cudaMemsetAsync(to, 0x1ff, 4, stream));
  OBSERVE(cudaMemset2DAsync(to + 1, 8, -1, 4, 2, stream));
  OBSERVE(contents(to, 6));
  for (const size_t height : {1, 2}) {
    to = device_ints(64);
    OBSERVE(cudaMemset3D({to, 8, 8, 2}, -1, {4, height, 2}));
    OBSERVE(cudaMemset3DAsync({to + 9, 8, 8, 2}, 0, {4, height, 2}, stream));
    OBSERVE(contents(to, 17));
  }
  OBSERVE(cudaMemset(pinned_ints(), 0, 4));
  OBSERVE(cudaMemset(managed_ints(), 0, 4));
}

COMPAT_CASE("copy/a captured set of a volume takes as few nodes as its shape allows") {
  cudaStream_t stream = a_stream();
  const cudaPitchedPtr volume{device_ints(), 16, 16, 4};
  for (const cudaExtent extent : {cudaExtent{16, 4, 3}, cudaExtent{8, 4, 3}, cudaExtent{16, 2, 3},
                                  cudaExtent{8, 2, 3}, cudaExtent{8, 1, 3}}) {
    cudaGraph_t graph = nullptr;
    PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    PREPARE(cudaMemset3DAsync(volume, 1, extent, stream));
    PREPARE(cudaStreamEndCapture(stream, &graph));
    cudaGraphNode_t first = nullptr;
    cudaMemsetParams set{};
    PREPARE(cudaGraphGetRootNodes(graph, &first, kept<size_t>(1)));
    PREPARE(cudaGraphMemsetNodeGetParams(first, &set));
    observe(text(extent),
            words(node_count(graph), "starting with", set.width * set.elementSize, "by", set.height));
  }
}
