// The names of each set of flags. They are macros, which the compiler cannot spell out.
#pragma once

#include <driver_types.h>

#include "diagnostics/events/argument.hpp"

namespace opencudart::runtime {

#define FLAG(name) {#name, name}

inline constexpr diagnostics::FlagName stream_flags[] = {FLAG(cudaStreamDefault),
                                                         FLAG(cudaStreamNonBlocking)};
inline constexpr diagnostics::FlagName event_wait_flags[] = {FLAG(cudaEventWaitDefault),
                                                             FLAG(cudaEventWaitExternal)};
inline constexpr diagnostics::FlagName capture_dependency_flags[] = {FLAG(cudaStreamAddCaptureDependencies),
                                                                     FLAG(cudaStreamSetCaptureDependencies)};
inline constexpr diagnostics::FlagName event_flags[] = {FLAG(cudaEventDefault), FLAG(cudaEventBlockingSync),
                                                        FLAG(cudaEventDisableTiming),
                                                        FLAG(cudaEventInterprocess)};
inline constexpr diagnostics::FlagName event_record_flags[] = {FLAG(cudaEventRecordDefault),
                                                               FLAG(cudaEventRecordExternal)};
inline constexpr diagnostics::FlagName host_alloc_flags[] = {
    FLAG(cudaHostAllocDefault), FLAG(cudaHostAllocPortable), FLAG(cudaHostAllocMapped),
    FLAG(cudaHostAllocWriteCombined)};
inline constexpr diagnostics::FlagName host_register_flags[] = {
    FLAG(cudaHostRegisterDefault), FLAG(cudaHostRegisterPortable), FLAG(cudaHostRegisterMapped),
    FLAG(cudaHostRegisterIoMemory), FLAG(cudaHostRegisterReadOnly)};
inline constexpr diagnostics::FlagName attach_flags[] = {FLAG(cudaMemAttachGlobal), FLAG(cudaMemAttachHost),
                                                         FLAG(cudaMemAttachSingle)};
inline constexpr diagnostics::FlagName array_flags[] = {
    FLAG(cudaArrayDefault), FLAG(cudaArrayLayered),        FLAG(cudaArraySurfaceLoadStore),
    FLAG(cudaArrayCubemap), FLAG(cudaArrayTextureGather),  FLAG(cudaArrayColorAttachment),
    FLAG(cudaArraySparse),  FLAG(cudaArrayDeferredMapping)};
inline constexpr diagnostics::FlagName device_flags[] = {
    FLAG(cudaDeviceScheduleAuto),  FLAG(cudaDeviceScheduleSpin),
    FLAG(cudaDeviceScheduleYield), FLAG(cudaDeviceScheduleBlockingSync),
    FLAG(cudaDeviceMapHost),       FLAG(cudaDeviceLmemResizeToMax),
    FLAG(cudaDeviceSyncMemops)};
inline constexpr diagnostics::FlagName init_device_flags[] = {FLAG(cudaInitDeviceFlagsAreValid)};
inline constexpr diagnostics::FlagName ipc_flags[] = {FLAG(cudaIpcMemLazyEnablePeerAccess)};
inline constexpr diagnostics::FlagName occupancy_flags[] = {FLAG(cudaOccupancyDefault),
                                                            FLAG(cudaOccupancyDisableCachingOverride)};
inline constexpr diagnostics::FlagName entry_point_flags[] = {
    FLAG(cudaEnableDefault), FLAG(cudaEnableLegacyStream), FLAG(cudaEnablePerThreadDefaultStream)};
inline constexpr diagnostics::FlagName instantiate_flags[] = {
    FLAG(cudaGraphInstantiateFlagAutoFreeOnLaunch), FLAG(cudaGraphInstantiateFlagUpload),
    FLAG(cudaGraphInstantiateFlagDeviceLaunch), FLAG(cudaGraphInstantiateFlagUseNodePriority)};
inline constexpr diagnostics::FlagName dot_flags[] = {FLAG(cudaGraphDebugDotFlagsVerbose),
                                                      FLAG(cudaGraphDebugDotFlagsKernelNodeParams),
                                                      FLAG(cudaGraphDebugDotFlagsMemcpyNodeParams),
                                                      FLAG(cudaGraphDebugDotFlagsMemsetNodeParams),
                                                      FLAG(cudaGraphDebugDotFlagsHostNodeParams),
                                                      FLAG(cudaGraphDebugDotFlagsEventNodeParams),
                                                      FLAG(cudaGraphDebugDotFlagsExtSemasSignalNodeParams),
                                                      FLAG(cudaGraphDebugDotFlagsExtSemasWaitNodeParams),
                                                      FLAG(cudaGraphDebugDotFlagsKernelNodeAttributes),
                                                      FLAG(cudaGraphDebugDotFlagsHandles),
                                                      FLAG(cudaGraphDebugDotFlagsConditionalNodeParams)};
inline constexpr diagnostics::FlagName conditional_flags[] = {FLAG(cudaGraphCondAssignDefault)};
inline constexpr diagnostics::FlagName user_object_flags[] = {FLAG(cudaUserObjectNoDestructorSync)};
inline constexpr diagnostics::FlagName user_object_retain_flags[] = {FLAG(cudaGraphUserObjectMove)};
inline constexpr diagnostics::FlagName graphics_map_flags[] = {FLAG(cudaGraphicsMapFlagsNone),
                                                               FLAG(cudaGraphicsMapFlagsReadOnly),
                                                               FLAG(cudaGraphicsMapFlagsWriteDiscard)};
inline constexpr diagnostics::FlagName graphics_register_flags[] = {
    FLAG(cudaGraphicsRegisterFlagsNone), FLAG(cudaGraphicsRegisterFlagsReadOnly),
    FLAG(cudaGraphicsRegisterFlagsWriteDiscard), FLAG(cudaGraphicsRegisterFlagsSurfaceLoadStore),
    FLAG(cudaGraphicsRegisterFlagsTextureGather)};

#undef FLAG

}  // namespace opencudart::runtime
