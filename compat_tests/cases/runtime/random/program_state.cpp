#include "compat_tests/cases/runtime/random/program_state.hpp"

#include <cstring>
#include <set>

#include "compat_tests/cases/runtime/support/random_source.hpp"

namespace compat::program {
namespace {

// For a scope: the program's context, if it is alive, and leave to work beside a capture.
class SetupScope {
 public:
  SetupScope() {
    if (context_ == nullptr && primary_is_active()) {
      DRIVER(cuDevicePrimaryCtxRetain)(&context_, 0);
      DRIVER(cuDevicePrimaryCtxRelease)(0);
    }
    if (context_ == nullptr) return;
    DRIVER(cuCtxPushCurrent)(context_);
    DRIVER(cuThreadExchangeStreamCaptureMode)(&mode_);
  }
  SetupScope(const SetupScope&) = delete;
  SetupScope& operator=(const SetupScope&) = delete;

  ~SetupScope() {
    if (context_ == nullptr) return;
    DRIVER(cuThreadExchangeStreamCaptureMode)(&mode_);
    DRIVER(cuCtxPopCurrent)(&context_);
  }

  [[nodiscard]] std::vector<CUstream> streams(bool capturing) const {
    if (context_ == nullptr) return {};
    std::vector<CUstream> all{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD};
    for (const auto& stream : world.streams) {
      if (stream.handle != nullptr) all.push_back(stream.handle);
    }
    std::erase_if(all, [&](CUstream stream) {
      CUstreamCaptureStatus status{};
      return DRIVER(cuStreamIsCapturing)(stream, &status) != CUDA_SUCCESS ||
             (status != CU_STREAM_CAPTURE_STATUS_NONE) != capturing;
    });
    return all;
  }

 private:
  CUcontext context_ = world.own_context;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// A copy fails only after a fault, and then leaves its destination as it was.
void transfer(const CUDA_MEMCPY3D& copy) {
  const SetupScope aside;
  CUstream stream = nullptr;
  if (DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS) return;
  DRIVER(cuMemcpy3DAsync)(&copy, stream);
  DRIVER(cuStreamSynchronize)(stream);
  DRIVER(cuStreamDestroy)(stream);
}

void transfer(void* to, const void* from, size_t bytes, Kind kind) {
  if (kind == Kind::pageable || kind == Kind::registered) return void(std::memcpy(to, from, bytes));
  transfer({.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
            .srcDevice = reinterpret_cast<CUdeviceptr>(from),
            .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
            .dstDevice = reinterpret_cast<CUdeviceptr>(to),
            .WidthInBytes = bytes,
            .Height = 1,
            .Depth = 1});
}

CUDA_MEMCPY3D whole(const Array& array) {
  const size_t width = array.extent.width * array.element;
  const size_t height = std::max<size_t>(array.extent.height, 1);
  auto* const handle = reinterpret_cast<CUarray>(array.handle);
  return {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
          .srcArray = handle,
          .srcPitch = width,
          .srcHeight = height,
          .dstMemoryType = CU_MEMORYTYPE_ARRAY,
          .dstArray = handle,
          .dstPitch = width,
          .dstHeight = height,
          .WidthInBytes = width,
          .Height = height,
          .Depth = std::max<size_t>(array.extent.depth, 1)};
}

const char* noise(size_t pattern) {
  static const std::vector<unsigned> all = [] {
    std::vector<unsigned> numbers((large_size + 2 * slack) / sizeof(unsigned));
    RandomSource rng{0};
    for (unsigned& number : numbers) number = rng.below(1U << 31);
    return numbers;
  }();
  return reinterpret_cast<const char*>(all.data()) + pattern % slack;
}

// Of whole words. It is short so that it can be read: a difference slips through one time in 65,521.
std::string digest(const std::vector<std::uint64_t>& contents) {
  std::uint64_t sum = 0;
  const std::uint64_t* end = contents.data() + contents.size();
  for (const std::uint64_t* word = contents.data(); word != end; ++word) sum = sum * 1'000'003 + *word;
  return "#" + text(sum % 65'521);
}

}  // namespace

void settle() {
  const SetupScope aside;
  for (CUstream stream : aside.streams(false)) DRIVER(cuStreamSynchronize)(stream);
}

std::vector<cudaStream_t> capturing_streams() { return SetupScope{}.streams(true); }

void fill(const Block& block, size_t pattern) {
  transfer(block.handle, noise(pattern), block.allocated, block.kind);
}

void fill(const Array& array, size_t pattern) {
  CUDA_MEMCPY3D copy = whole(array);
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = noise(pattern);
  transfer(copy);
}

std::string digest(const Block& block) {
  std::vector<std::uint64_t> contents(block.size / 8 + 1);
  transfer(contents.data(), block.handle, block.size, block.kind);
  return digest(contents);
}

std::string digest(const Array& array) {
  CUDA_MEMCPY3D copy = whole(array);
  std::vector<std::uint64_t> contents(copy.WidthInBytes * copy.Height * copy.Depth / 8 + 1);
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = contents.data();
  transfer(copy);
  return digest(contents);
}

std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph) {
  size_t count = 0;
  if (graph != nullptr) DRIVER(cuGraphGetNodes)(graph, nullptr, &count);
  std::vector<cudaGraphNode_t> nodes(count);
  if (count != 0) DRIVER(cuGraphGetNodes)(graph, nodes.data(), &count);
  return nodes;
}

bool is_chain(cudaGraph_t graph) {
  const size_t nodes = nodes_of(graph).size();
  if (nodes <= 1) return true;
  size_t edges = nodes;
  std::vector<cudaGraphNode_t> from(edges);
  std::vector<cudaGraphNode_t> to(edges);
  if (DRIVER(cuGraphGetEdges_v2)(graph, from.data(), to.data(), nullptr, &edges) != CUDA_SUCCESS)
    return false;
  const auto all_differ = [&](const std::vector<cudaGraphNode_t>& ends) {
    return std::set(ends.data(), ends.data() + edges).size() == edges;
  };
  return edges == nodes - 1 && all_differ(from) && all_differ(to);
}

}  // namespace compat::program
