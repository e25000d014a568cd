#include "runtime/diagnostics/resources.hpp"

#include <algorithm>

#include "runtime/convert/formats.hpp"

namespace opencudart::runtime {
namespace {

using enum Resource;

struct Rule {
  std::string_view function;
  Resource kind;
  size_t handle = 0;  // Which argument it is, or is written to.
};

constexpr Rule acquisitions[] = {
    {"cudaMalloc", device_memory},
    {"cudaMallocPitch", device_memory},
    {"cudaMalloc3D", device_memory},  // A cudaPitchedPtr starts with its pointer.
    {"cudaMallocAsync", pool_memory},
    {"cudaMallocFromPoolAsync", pool_memory},
    {"cudaMallocManaged", managed_memory},
    {"cudaMallocHost", pinned_memory},
    {"cudaHostAlloc", pinned_memory},
    {"cudaHostRegister", registered_memory},
    {"cudaIpcOpenMemHandle", imported_memory},
    {"cudaMemPoolImportPointer", imported_memory},
    {"cudaExternalMemoryGetMappedBuffer", imported_memory},
    {"cudaExternalMemoryGetMappedMipmappedArray", array},
    {"cudaMallocArray", array},
    {"cudaMalloc3DArray", array},
    {"cudaMallocMipmappedArray", array},
    {"cudaStreamCreate", stream},
    {"cudaStreamCreateWithFlags", stream},
    {"cudaStreamCreateWithPriority", stream},
    {"cudaExecutionCtxStreamCreate", stream},
    {"cudaEventCreate", event},
    {"cudaEventCreateWithFlags", event},
    {"cudaIpcOpenEventHandle", event},
    {"cudaEventCreateFromEGLSync", event},
    {"cudaGraphCreate", graph},
    {"cudaGraphClone", graph},
    {"cudaStreamEndCapture", graph, 1},
    {"cudaGraphInstantiate", executable_graph},
    {"cudaGraphInstantiateWithFlags", executable_graph},
    {"cudaGraphInstantiateWithParams", executable_graph},
    {"cudaCreateTextureObject", texture_object},
    {"cudaCreateSurfaceObject", surface_object},
    {"cudaMemPoolCreate", memory_pool},
    {"cudaMemPoolImportFromShareableHandle", memory_pool},
    {"cudaLibraryLoadData", library},
    {"cudaLibraryLoadFromFile", library},
    {"cudaImportExternalMemory", external_memory},
    {"cudaImportExternalSemaphore", external_semaphore},
    {"cudaGraphicsEGLRegisterImage", graphics_resource},
    {"cudaGraphicsGLRegisterBuffer", graphics_resource},
    {"cudaGraphicsGLRegisterImage", graphics_resource},
    {"cudaGraphicsVDPAURegisterOutputSurface", graphics_resource},
    {"cudaGraphicsVDPAURegisterVideoSurface", graphics_resource},
    {"cudaGreenCtxCreate", green_context},
};

constexpr Rule releases[] = {
    {"cudaFree", device_memory},
    {"cudaFreeAsync", pool_memory},
    {"cudaIpcCloseMemHandle", imported_memory},
    {"cudaFreeHost", pinned_memory},
    {"cudaHostUnregister", registered_memory},
    {"cudaFreeArray", array},
    {"cudaFreeMipmappedArray", array},
    {"cudaStreamDestroy", stream},
    {"cudaEventDestroy", event},
    {"cudaGraphDestroy", graph},
    {"cudaGraphExecDestroy", executable_graph},
    {"cudaDestroyTextureObject", texture_object},
    {"cudaDestroySurfaceObject", surface_object},
    {"cudaMemPoolDestroy", memory_pool},
    {"cudaLibraryUnload", library},
    {"cudaDestroyExternalMemory", external_memory},
    {"cudaDestroyExternalSemaphore", external_semaphore},
    {"cudaGraphicsUnregisterResource", graphics_resource},
    {"cudaExecutionCtxDestroy", green_context},
};

const Rule* rule_for(std::span<const Rule> rules, const Observation& seen) {
  const auto rule = std::ranges::find(rules, seen.function.name, &Rule::function);
  return rule != rules.end() ? &*rule : nullptr;
}

size_t saturated(double bytes) { return bytes < 0x1p63 ? static_cast<size_t>(bytes) : SIZE_MAX; }

double elements_in(cudaExtent extent) {
  const auto side = [](size_t length) { return static_cast<double>(std::max<size_t>(length, 1)); };
  return side(extent.width) * side(extent.height) * side(extent.depth);
}

// Its elements. The driver does not say what it pads them to.
size_t bytes_of_array(const Observation& seen, cudaExtent extent) {
  const auto* descriptor = seen.argument<const cudaChannelFormatDesc*>("desc");
  const auto flags = seen.argument<unsigned>("flags");
  if (descriptor == nullptr || (flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) return 0;
  const auto format = to_driver(*descriptor);
  if (!format) return 0;
  const Block block = *block_of(*format);

  double elements = elements_in(extent);
  for (unsigned level = 1; level < seen.argument<unsigned>("numLevels") && (extent.width | extent.height) > 1;
       ++level) {
    const bool keeps_depth = (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
    extent = {extent.width / 2, extent.height / 2, keeps_depth ? extent.depth : extent.depth / 2};
    elements += elements_in(extent);
  }
  return saturated(elements * static_cast<double>(block.bytes) /
                   static_cast<double>(block.side * block.side));
}

}  // namespace

std::string_view noun_for(Resource kind) {
  constexpr std::array nouns{"device allocation",
                             "stream-ordered allocation",
                             "managed allocation",
                             "pinned allocation",
                             "imported allocation",
                             "registered range",
                             "array",
                             "stream",
                             "event",
                             "graph",
                             "executable graph",
                             "texture object",
                             "surface object",
                             "memory pool",
                             "library handle",
                             "external memory object",
                             "external semaphore",
                             "graphics resource",
                             "green context"};
  return nouns[static_cast<size_t>(kind)];
}

std::string counted(size_t count, Resource kind) { return counted(count, noun_for(kind)); }

std::optional<Resource> acquired_by(const Observation& seen) {
  const Rule* rule = rule_for(acquisitions, seen);
  return rule != nullptr ? std::optional{rule->kind} : std::nullopt;
}

size_t bytes_acquired(const Observation& seen) {
  if (!seen.has("extent") && !seen.has("width")) return seen.argument<size_t>("size");

  const bool is_array = seen.has("desc");
  const cudaExtent extent =
      seen.has("extent") ? seen.argument<cudaExtent>("extent")
                         : cudaExtent{seen.argument<size_t>("width"), seen.argument<size_t>("height"), 1};
  if (is_array) return bytes_of_array(seen, extent);
  constexpr size_t pitch_alignment = 512;
  const double pitch =
      static_cast<double>(extent.width) + static_cast<double>(-extent.width % pitch_alignment);
  return saturated(pitch * static_cast<double>(extent.height) * static_cast<double>(extent.depth));
}

const void* handle_acquired(const Observation& seen) {
  const Rule* rule = rule_for(acquisitions, seen);
  const void* argument = seen.argument<const void*>(rule->handle);
  if (rule->kind == registered_memory || argument == nullptr) return argument;
  return *static_cast<const void* const*>(argument);
}

const cudaGraphNodeParams* added_node(const Observation& seen, cudaGraphNodeType type) {
  if (seen.function.name != "cudaGraphAddNode") return nullptr;
  const auto* node = seen.argument<const cudaGraphNodeParams*>("nodeParams");
  return node != nullptr && node->type == type ? node : nullptr;
}

std::optional<ResourceKey> released_by(const Observation& seen) {
  if (const auto* node = added_node(seen, cudaGraphNodeTypeGraph)) {
    if (node->graph.ownership == cudaGraphChildGraphOwnershipMove) return key_of(graph, node->graph.graph);
  }
  const Rule* rule = rule_for(releases, seen);
  if (rule == nullptr) return std::nullopt;
  return key_of(rule->kind, seen.argument<const void*>(rule->handle));
}

}  // namespace opencudart::runtime
