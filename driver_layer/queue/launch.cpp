#include "driver_layer/queue/launch.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>

#include "driver_layer/loader/status.hpp"

namespace opencudart::queue {
namespace {

constexpr size_t max_argument_bytes = 32 << 10;
constexpr Grid largest_grid{0x7fff'ffff, 0xffff, 0xffff};  // Of every device that CUDA 12 runs on.

// What a launch keeps in its signature's words.
struct Shape {
  struct Attribute {
    CUlaunchAttributeID id;
    std::array<unsigned, 3> value;
  };

  CUfunction kernel;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  uint64_t buffer_size;  // Of arguments that came in one buffer.
  std::array<Attribute, 2> attributes;
};

Shape shape_of(const KnownCall& call) { return std::bit_cast<Shape>(call.signature.words); }

// The rest of the value's union may hold anything. The other attributes name objects, or make the launch's
// success depend on its grid.
std::optional<size_t> size_of_value(const CUlaunchAttribute& attribute) {
  const CUlaunchAttributeValue& value = attribute.value;
  switch (attribute.id) {
    case CU_LAUNCH_ATTRIBUTE_IGNORE: return 0;
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
      return value.cooperative == 0 ? std::optional<size_t>{0} : std::nullopt;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: return sizeof value.clusterDim;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      return sizeof value.clusterSchedulingPolicyPreference;
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
      return sizeof value.programmaticStreamSerializationAllowed;
    case CU_LAUNCH_ATTRIBUTE_PRIORITY: return sizeof value.priority;
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: return sizeof value.memSyncDomain;
    default: return std::nullopt;
  }
}

bool read_attributes(const CUlaunchConfig& config, Shape& shape) {
  if (config.numAttrs != 0 && config.attrs == nullptr) return false;
  size_t count = 0;
  for (const CUlaunchAttribute& attribute : std::span{config.attrs, config.numAttrs}) {
    const std::optional<size_t> size = size_of_value(attribute);
    if (!size || (attribute.id != CU_LAUNCH_ATTRIBUTE_IGNORE && count == shape.attributes.size()))
      return false;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_IGNORE) continue;
    shape.attributes[count].id = attribute.id;
    std::memcpy(shape.attributes[count++].value.data(), &attribute.value, *size);
  }
  return true;
}

// Null unless `extra` holds a buffer and its size, and nothing else.
const void* read_buffer(void** extra, Shape& shape) {
  const void* buffer = nullptr;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) {  // NOLINT(performance-no-int-to-ptr)
      buffer = extra[1];
    } else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE &&
               extra[1] != nullptr) {  // NOLINT(performance-no-int-to-ptr)
      shape.buffer_size = *static_cast<const size_t*>(extra[1]);
    } else {
      return nullptr;
    }
  }
  return shape.buffer_size != 0 ? buffer : nullptr;
}

// The driver tells of a parameter past the last by calling its index invalid.
bool read_parameters(const Driver& cu, CUfunction function, KnownCall& call) {
  for (size_t index = 0; index <= max_parameters; ++index) {
    size_t offset = 0;
    size_t size = 0;
    if (const CUresult result = cu.FuncGetParamInfo(function, index, &offset, &size); result != CUDA_SUCCESS)
      return result == CUDA_ERROR_INVALID_VALUE;
    call.parameters.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
    call.argument_bytes = std::max(call.argument_bytes, offset + size);
  }
  return false;
}

bool read_cluster(const Driver& cu, CUfunction function, const Shape& shape, Grid& cluster) {
  constexpr std::array required{CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
                                CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
                                CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH};
  const auto* given =
      std::ranges::find(shape.attributes, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &Shape::Attribute::id);
  if (given != shape.attributes.end() && shape.attributes[0].id == shape.attributes[1].id) return false;
  for (size_t axis = 0; axis < cluster.size(); ++axis) {
    const auto size = Result<int>::from(cu.FuncGetAttribute, required[axis], function);
    if (!size) return false;
    cluster[axis] = std::max(
        {1U, static_cast<unsigned>(*size), given != shape.attributes.end() ? given->value[axis] : 0});
  }
  return true;
}

bool examine(const Driver& cu, KnownCall& call) {
  const Shape shape = shape_of(call);
  CUfunction& function = call.function = shape.kernel;
  auto* kernel = reinterpret_cast<CUkernel>(shape.kernel);
  call.is_of_library = !Result<int>::from(cu.FuncGetAttribute, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  if (call.is_of_library && cu.KernelGetFunction(&function, kernel) != CUDA_SUCCESS) return false;
  if (!read_cluster(cu, function, shape, call.cluster)) return false;

  call.argument_bytes = shape.buffer_size;
  if (shape.buffer_size == 0 && !read_parameters(cu, function, call)) return false;
  call.can_be_node = shape.attributes[0].id == CU_LAUNCH_ATTRIBUTE_IGNORE && call.cluster == Grid{1, 1, 1};
  return call.argument_bytes <= max_argument_bytes;
}

CUresult submit(const Driver& cu, const Entry& entry) {
  const KernelNode node{entry};
  const CUDA_KERNEL_NODE_PARAMS& it = node.parameters();
  const Shape shape = shape_of(*entry.call);
  std::array<CUlaunchAttribute, shape.attributes.size()> attributes{};
  CUlaunchConfig config{it.gridDimX,  it.gridDimY,  it.gridDimZ,       it.blockDimX,
                        it.blockDimY, it.blockDimZ, it.sharedMemBytes, entry.call->signature.stream};
  for (const auto& [id, value] : shape.attributes) {
    if (id == CU_LAUNCH_ATTRIBUTE_IGNORE) break;
    config.attrs = attributes.data();
    attributes[config.numAttrs].id = id;
    std::memcpy(&attributes[config.numAttrs++].value, value.data(), sizeof value);
  }
  return cu.LaunchKernelEx(&config, shape.kernel, it.kernelParams, it.extra);
}

constexpr CallType launch_type{Subject::kernel, examine, submit};

}  // namespace

Launch::Launch(const CUlaunchConfig& config, CUfunction kernel, void** arguments, void** extra)
    : grid_{config.gridDimX, config.gridDimY, config.gridDimZ}, arguments_{arguments} {
  Shape shape{kernel, {config.blockDimX, config.blockDimY, config.blockDimZ}, config.sharedMemBytes};
  if (extra != nullptr) buffer_ = read_buffer(extra, shape);
  if ((extra == nullptr || (buffer_ != nullptr && arguments == nullptr)) && read_attributes(config, shape))
    signature_ = {&launch_type, config.hStream, std::bit_cast<decltype(Signature::words)>(shape)};
}

bool Launch::is_like(const KnownCall& call) const {
  for (size_t axis = 0; axis < grid_.size(); ++axis) {
    const uint64_t cluster = call.cluster[axis];
    // Some kernels count their grid in clusters.
    if (grid_[axis] == 0 || grid_[axis] * cluster > largest_grid[axis]) return false;
    if (cluster != 1 && grid_[axis] % cluster != 0) return false;
  }
  const size_t count = call.parameters.size();
  return count == 0 || (arguments_ != nullptr && std::count(arguments_, arguments_ + count, nullptr) == 0);
}

bool fits_shared_memory_limit(const Driver& cu, const KnownCall& call) {
  const unsigned bytes = shape_of(call).shared_bytes;
  if (bytes == 0) return true;
  const auto limit =
      Result<int>::from(cu.FuncGetAttribute, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, call.function);
  return limit && std::cmp_less_equal(bytes, *limit);
}

// The padding is cleared, so that replay can compare arguments by their bytes.
void Launch::copy_arguments(const Entry& entry) const {
  std::memset(entry.arguments(), 0, entry.size - sizeof entry);
  if (buffer_ != nullptr) std::memcpy(entry.arguments(), buffer_, entry.call->argument_bytes);
  void** argument = arguments_;
  for (const auto [offset, size] : entry.call->parameters)
    std::memcpy(entry.arguments() + offset, *argument++, size);
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the pointers that are used are set.
KernelNode::KernelNode(const Entry& entry) : buffer_size_{shape_of(*entry.call).buffer_size} {
  const Shape shape = shape_of(*entry.call);
  if (entry.call->is_of_library) {
    node_.kern = reinterpret_cast<CUkernel>(shape.kernel);
    node_.ctx = entry.call->signature.context;
  } else {
    node_.func = shape.kernel;
  }
  std::tie(node_.gridDimX, node_.gridDimY, node_.gridDimZ) = std::tuple_cat(entry.grid);
  std::tie(node_.blockDimX, node_.blockDimY, node_.blockDimZ) = std::tuple_cat(shape.block);
  node_.sharedMemBytes = shape.shared_bytes;

  if (buffer_size_ != 0) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    std::ranges::copy(std::array<void*, 5>{CU_LAUNCH_PARAM_BUFFER_POINTER, entry.arguments(),
                                           CU_LAUNCH_PARAM_BUFFER_SIZE, &buffer_size_, CU_LAUNCH_PARAM_END},
                      pointers_.begin());
    node_.extra = pointers_.data();
  } else if (!entry.call->parameters.empty()) {
    std::ranges::transform(entry.call->parameters, pointers_.begin(),
                           [&](KnownCall::Parameter it) { return entry.arguments() + it.offset; });
    node_.kernelParams = pointers_.data();
  }
}

}  // namespace opencudart::queue
