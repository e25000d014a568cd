// Which launch attribute applies where, and the values that each may take.
#include "cpu_driver/modules/launch_attributes.hpp"

#include <algorithm>
#include <cstring>

#include "cpu_driver/context/devices.hpp"
#include "cpu_driver/core/refusal.hpp"

namespace opencudart::cpu {
namespace {

using Holder = LaunchAttributes::Holder;

bool applies(Holder holder, CUlaunchAttributeID id) {
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    case CU_LAUNCH_ATTRIBUTE_PRIORITY:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: return true;
    case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY: return holder == Holder::stream;
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
    case CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING:
    case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return holder != Holder::stream;
    case CU_LAUNCH_ATTRIBUTE_IGNORE:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION:
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
    case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT: return holder == Holder::launch;
    default: return false;
  }
}

void require_applies(Holder holder, CUlaunchAttributeID id) {
  require(applies(holder, id), "launch attribute {} does not apply here", static_cast<int>(id));
}

void check_window(const CUaccessPolicyWindow& window) {
  require(window.num_bytes <= device_limit(CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE),
          "an access policy window of {} bytes is too large", window.num_bytes);
  require(window.hitRatio >= 0 && window.hitRatio <= 1, "the hit ratio is not between 0 and 1");
  require(window.hitProp <= CU_ACCESS_PROPERTY_PERSISTING && window.missProp < CU_ACCESS_PROPERTY_PERSISTING,
          "the window's access properties are not allowed");
}

void check(Holder holder, CUlaunchAttributeID id, const CUlaunchAttributeValue& value) {
  const std::size_t domains = device_limit(CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT);
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW: return check_window(value.accessPolicyWindow);
    case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY:
      return require(
          value.syncPolicy >= CU_SYNC_POLICY_AUTO && value.syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC,
          "no such synchronisation policy");
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
      return require(value.memSyncDomainMap.default_ < domains && value.memSyncDomainMap.remote < domains,
                     "there are {} memory synchronisation domains", domains);
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
      return require(value.memSyncDomain <= CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE,
                     "no such synchronisation domain");
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      return require(value.clusterSchedulingPolicyPreference <= CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING,
                     "no such cluster scheduling policy");
    case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
      return require(holder == Holder::node && value.deviceUpdatableKernelNode.deviceUpdatable == 0,
                     CUDA_ERROR_NOT_SUPPORTED, "kernels cannot update graphs on the CPU driver");
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return require(value.sharedMemCarveout <= 100 || value.sharedMemCarveout == ~0U,
                     "a carve-out is a percentage");
    default: return;
  }
}

// Of the member of the union that holds the attribute.
std::size_t size_of(CUlaunchAttributeID id) {
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW: return sizeof(CUaccessPolicyWindow);
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP: return sizeof(CUlaunchMemSyncDomainMap);
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: return sizeof CUlaunchAttributeValue::clusterDim;
    case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
      return sizeof CUlaunchAttributeValue::deviceUpdatableKernelNode;
    default: return sizeof(int);
  }
}

}  // namespace

void LaunchAttributes::read(Holder holder, CUlaunchAttributeID id, CUlaunchAttributeValue* result) const {
  const CUlaunchAttributeValue value = get(holder, id);
  std::memcpy(&required(result), &value, size_of(id));
}

CUlaunchAttributeValue LaunchAttributes::get(Holder holder, CUlaunchAttributeID id) const {
  require_applies(holder, id);
  require(id != CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING, "this attribute can only be set");
  if (const auto* value = find(id)) return *value;
  CUlaunchAttributeValue initial{};
  if (id == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY)
    std::memset(&initial.syncPolicy, 0xff, sizeof initial.syncPolicy);  // None.
  if (id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP) initial.memSyncDomainMap = {0, 1};
  return initial;
}

void LaunchAttributes::set(Holder holder, CUlaunchAttributeID id, CUlaunchAttributeValue value) {
  require_applies(holder, id);
  check(holder, id, value);
  if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
    value.priority = std::clamp(value.priority, greatest_priority, least_priority);
  values_[id] = value;
}

void LaunchAttributes::inherit(const LaunchAttributes& stream) {
  for (const auto& [id, value] : stream.values_) {
    if (applies(Holder::node, id)) values_.emplace(id, value);
  }
}

const CUlaunchAttributeValue* LaunchAttributes::find(CUlaunchAttributeID id) const {
  const auto entry = values_.find(id);
  return entry == values_.end() ? nullptr : &entry->second;
}

bool LaunchAttributes::is_cooperative() const {
  return get(Holder::node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative != 0;
}

int LaunchAttributes::priority() const { return get(Holder::node, CU_LAUNCH_ATTRIBUTE_PRIORITY).priority; }

}  // namespace opencudart::cpu
