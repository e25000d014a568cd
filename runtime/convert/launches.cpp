#include "runtime/convert/launches.hpp"

#include "runtime/convert/copies.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/registry/registry.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {
namespace {

// Each API has two kernel node structures with the same fields.
template <typename DriverNode, typename RuntimeNode>
DriverNode without_kernel(const RuntimeNode& node) {
  const dim3 grid = node.gridDim;
  const dim3 block = node.blockDim;
  return {nullptr,           grid.x,    grid.y, grid.z, block.x, block.y, block.z, node.sharedMemBytes,
          node.kernelParams, node.extra};
}

// From CUDA 13.1, a node may name its context.
template <typename Parameters>
CUcontext named_context(const Parameters& parameters) {
  if constexpr (requires { parameters.ctx; }) return as_driver(parameters.ctx);
  return nullptr;
}

// A handle's kind is found out, so what a node says of it from CUDA 13.2 is not needed.
Result<CUfunction> function_for_node(const Driver& cu, const void* func) {
  const auto function = function_of(cu, func);
  const bool is_no_kernel = function.status().code() == cudaErrorInvalidResourceHandle;
  if (!this_release::nodes_take_functions || !is_no_kernel) return function;
  auto* const handle = static_cast<CUfunction>(const_cast<void*>(func));
  if (Result<int>::from(cu.FuncGetAttribute, CU_FUNC_ATTRIBUTE_NUM_REGS, handle)) return handle;
  return refuse(cudaErrorInvalidValue, "{} is not a __global__ function, a cudaKernel_t or a cudaFunction_t",
                func);
}

bool is_kernel(const Driver& cu, const void* func) {
  return registered_kernel(func) != nullptr || static_cast<bool>(function_of(cu, func));
}

// No function can be had after a fault. Given the kernel instead, the driver judges the rest of the node
// first.
bool kernel_outlives_fault(const Driver& cu, const void* func) {
  if (func == nullptr || !context_has_faulted(this_thread())) return false;
  const Symbol* stub = registered_kernel(func);
  if (!this_release::node_kernels_outlive_faults) return outlives_fault(stub);
  return stub != nullptr || Result<const char*>::from(cu.KernelGetName, *kernel_of(cu, func));
}

template <typename DriverNode>
Result<DriverNode> with_kernel(const Driver& cu, DriverNode node, const void* func) {
  // Only a kernel can go to another context than the current one. A function belongs to one already.
  const bool as_kernel = (node.ctx != nullptr && is_kernel(cu, func)) || kernel_outlives_fault(cu, func);
  const Status found =
      as_kernel ? kernel_of(cu, func).store(&node.kern) : function_for_node(cu, func).store(&node.func);
  if (!found) return found;
  return node;
}

Result<CUDA_KERNEL_NODE_PARAMS_v3> any_kernel_node(const Driver& cu, const cudaKernelNodeParamsV2& node) {
  auto converted = without_kernel<CUDA_KERNEL_NODE_PARAMS_v3>(node);
  converted.ctx = named_context(node);
  return with_kernel(cu, converted, node.func);
}

// Eager loading counts as a use. After a fault there is no telling.
bool was_used_in(const Driver& cu, const Symbol& kernel, CUcontext context) {
  unsigned long long id = 0;
  return process().loads_eagerly || cu.CtxGetId(context, &id) != CUDA_SUCCESS ||
         bound_in(kernel, ContextId{id}) != nullptr;
}

Status cannot_be_set(cudaLaunchAttributeID attribute, const char* owner) {
  return refuse(cudaErrorInvalidValue, "attribute {} cannot be set on {}", static_cast<int>(attribute),
                owner);
}

}  // namespace

Status check_stream_attribute(cudaLaunchAttributeID attribute) {
  switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain: return ok;
    default: return cannot_be_set(attribute, "a stream");
  }
}

Status check_node_attribute(cudaLaunchAttributeID attribute) {
  constexpr int unassigned = 15;
  switch (static_cast<int>(attribute)) {
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
    case unassigned: break;
    case cudaLaunchAttributePreferredClusterDimension:
      if (this_release::nodes_take_preferred_clusters) return ok;
      break;
    default:
      if (attribute > cudaLaunchAttributeIgnore &&
          static_cast<int>(attribute) <= this_release::last_node_attribute)
        return ok;
  }
  return cannot_be_set(attribute, "a kernel node");
}

Result<CUDA_KERNEL_NODE_PARAMS> to_driver(const Driver& cu, const cudaKernelNodeParams& node) {
  return with_kernel(cu, without_kernel<CUDA_KERNEL_NODE_PARAMS>(node), node.func);
}

Result<cudaKernelNodeParams> to_runtime(const Driver& cu, const CUDA_KERNEL_NODE_PARAMS& node) {
  const Symbol* kernel = registry().find_kernel(node.kern, node.func);
  if (kernel == nullptr) {
    return refuse(cudaErrorInvalidDeviceFunction, "the node's kernel was not registered with this runtime");
  }
  if (this_release::nodes_know_only_used_stubs && !was_used_in(cu, *kernel, node.ctx)) {
    return refuse(cudaErrorInvalidDeviceFunction,
                  "the node was made from a handle, and CUDA 12 knows its kernel only once the __global__ "
                  "function has been used in that context");
  }
  return cudaKernelNodeParams{const_cast<void*>(kernel->host),
                              {node.gridDimX, node.gridDimY, node.gridDimZ},
                              {node.blockDimX, node.blockDimY, node.blockDimZ},
                              node.sharedMemBytes,
                              node.kernelParams,
                              node.extra};
}

Result<CUgraphNodeParams> to_driver(const Driver& cu, const cudaGraphNodeParams& node) {
  const auto context = current_context(cu);
  if (!context) return context.status();
  const auto context_of = [&](const auto& parameters) {
    CUcontext named = named_context(parameters);
    return named != nullptr ? named : *context;
  };

  // Most node types are alike in both, and the reserved bytes go along for the driver to check.
  auto converted = std::bit_cast<CUgraphNodeParams>(node);
  Status status = ok;
  switch (node.type) {
    case cudaGraphNodeTypeKernel: status = any_kernel_node(cu, node.kernel).store(&converted.kernel); break;
    case cudaGraphNodeTypeMemcpy:
      converted.memcpy.copyCtx = context_of(node.memcpy);
      status = to_driver(cu, node.memcpy.copyParams).store(&converted.memcpy.copyParams);
      break;
    case cudaGraphNodeTypeMemset: converted.memset.ctx = context_of(node.memset); break;
    case cudaGraphNodeTypeConditional: converted.conditional.ctx = context_of(node.conditional); break;
    default:
      if (converted.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP) {
        status = refuse(cudaErrorInvalidValue, "only the Driver API has nodes of type {}",
                        static_cast<int>(node.type));
      }
  }
  if (!status) return status;
  return converted;
}

void copy_outputs(const CUgraphNodeParams& added, cudaGraphNodeParams& node) {
  if (node.type == cudaGraphNodeTypeMemAlloc) node.alloc.dptr = as_runtime<void*>(added.alloc.dptr);
  if (node.type == cudaGraphNodeTypeConditional) node.conditional.phGraph_out = added.conditional.phGraph_out;
}

}  // namespace opencudart::runtime
