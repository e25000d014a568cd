#include "runtime/convert/attributes.hpp"

#include <array>
#include <cstring>

#include "runtime/convert/counterparts.hpp"
#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {
namespace {

[[maybe_unused]] constexpr int no_locality_domain = -1;

// Reads integer attributes into fields of any width, and stops at the first failure.
template <typename Attribute, typename Subject>
struct FieldReader {
  CUresult (*query)(int*, Attribute, Subject);
  Subject subject;
  Status status = ok;

  template <typename Field>
  void operator()(Field& field, Attribute attribute) {
    int value = 0;
    if (status) status = query(&value, attribute, subject);
    if (status) field = static_cast<Field>(value);
  }
};

Status query_device_properties(const Driver& cu, int device, cudaDeviceProp& properties) {
  properties = {};
  if (Status named = cu.DeviceGetName(properties.name, sizeof properties.name, device); !named) return named;
  if (Status known = cu.DeviceGetUuid(&properties.uuid, device); !known) return known;
  if (Status sized = cu.DeviceTotalMem(&properties.totalGlobalMem, device); !sized) return sized;

  FieldReader<CUdevice_attribute, CUdevice> read{cu.DeviceGetAttribute, device};
#define X(field, attribute) read(properties.field, as_driver(attribute));
#include "runtime/convert/device_properties.inc"
#undef X
  return read.status;
}

}  // namespace

Result<const cudaDeviceProp*> properties_of(const Driver& cu, int device) {
  static constinit std::array<Published<cudaDeviceProp>, max_devices> known;
  if (Status valid = check_device(device); !valid) return valid;
  if (const cudaDeviceProp* properties = known[device].if_made()) return properties;
  auto properties = std::make_unique<cudaDeviceProp>();
  if (Status read = query_device_properties(cu, device, *properties); !read) return read;
  return &known[device].publish(std::move(properties));
}

Status write_properties(const Driver& cu, int device, cudaDeviceProp& out, size_t size) {
  const auto known = properties_of(cu, device);
  if (!known) return known.status();
  std::memcpy(&out, *known, size);
  FieldReader<CUdevice_attribute, CUdevice> read{cu.DeviceGetAttribute, device};
  read(out.multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);  // Under MPS, the context's share.
#if CUDART_VERSION < 13000
  read(out.computeMode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
#endif
  return read.status;
}

Status query_function_attributes(const Driver& cu, CUfunction function, cudaFuncAttributes& all) {
  FieldReader<CUfunction_attribute, CUfunction> read{cu.FuncGetAttribute, function};
  read(all.sharedSizeBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  read(all.constSizeBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
  read(all.localSizeBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  read(all.maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  read(all.numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS);
  read(all.ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION);
  read(all.binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION);
  read(all.cacheModeCA, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
  read(all.maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  read(all.preferredShmemCarveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  read(all.clusterDimMustBeSet, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
  read(all.requiredClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  read(all.requiredClusterHeight, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
  read(all.requiredClusterDepth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
  read(all.clusterSchedulingPolicyPreference, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
  read(all.nonPortableClusterSizeAllowed, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
#if CUDART_VERSION >= 13030
  all.deviceNodeUpdateStatus = 0;
  if (process().driver.version >= 13030)
    read(all.deviceNodeUpdateStatus, CU_FUNC_ATTRIBUTE_DEVICE_NODE_UPDATE_SUPPORTED);
#endif
#if CUDART_VERSION >= 13040
  all.sharedMemoryMode = cudaSharedMemoryModeDefault;
  if (process().driver.version >= 13040) read(all.sharedMemoryMode, CU_FUNC_ATTRIBUTE_SHARED_MEMORY_MODE);
#endif
  return read.status;
}

Status query_pointer_attributes(const Driver& cu, const void* pointer, cudaPointerAttributes& all) {
  unsigned type = 0;
  unsigned managed = 0;
  std::array wanted{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                    CU_POINTER_ATTRIBUTE_HOST_POINTER};
  std::array<void*, wanted.size()> outputs{&type, &managed, &all.device, &all.devicePointer,
                                           &all.hostPointer};
  const Status found =
      cu.PointerGetAttributes(wanted.size(), wanted.data(), outputs.data(), as_driver(pointer));
  if (!found) return found;

  if (managed != 0) {
    all.type = cudaMemoryTypeManaged;
  } else if (type == CU_MEMORYTYPE_DEVICE) {
    all.type = cudaMemoryTypeDevice;
  } else if (type == CU_MEMORYTYPE_HOST) {
    all.type = cudaMemoryTypeHost;
  } else {
    all.type = cudaMemoryTypeUnregistered;
  }
#if CUDART_VERSION >= 13040
  all.localityDomainOrdinal = no_locality_domain;
  if (process().driver.version >= 13040 && type == CU_MEMORYTYPE_DEVICE) {
    auto attribute = CU_POINTER_ATTRIBUTE_LOCALITY_DOMAIN_ORDINAL;
    void* output = &all.localityDomainOrdinal;
    return cu.PointerGetAttributes(1, &attribute, &output, as_driver(pointer));
  }
#endif
  return ok;
}

cudaPointerAttributes attributes_of_unregistered(const void* pointer) {
  cudaPointerAttributes all{cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr,
                            const_cast<void*>(pointer)};
#if CUDART_VERSION >= 13040
  all.localityDomainOrdinal = no_locality_domain;
#endif
  return all;
}

CUfunction_attribute to_driver(cudaFuncAttribute attribute) {
#if CUDART_VERSION >= 13040
  if (attribute == cudaFuncAttributeSharedMemoryMode) return CU_FUNC_ATTRIBUTE_SHARED_MEMORY_MODE;
#endif
  return static_cast<CUfunction_attribute>(attribute);
}

}  // namespace opencudart::runtime
