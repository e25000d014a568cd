#include "runtime/diagnostics/flags.hpp"

#include <driver_types.h>

#include <algorithm>
#include <array>

#include "runtime/diagnostics/text.hpp"

namespace opencudart::runtime {
namespace {

struct Flag {
  const char* name;
  unsigned bits;
};

struct Family {
  std::array<std::string_view, 4> functions;
  std::array<Flag, 11> flags;
};

#define FLAG(name) \
  Flag { #name, name }

constexpr Family families[] = {
    {{"cudaStreamCreateWithFlags", "cudaStreamCreateWithPriority", "cudaStreamGetFlags"},
     {FLAG(cudaStreamDefault), FLAG(cudaStreamNonBlocking)}},
    {{"cudaStreamWaitEvent"}, {FLAG(cudaEventWaitDefault), FLAG(cudaEventWaitExternal)}},
    {{"cudaStreamUpdateCaptureDependencies"},
     {FLAG(cudaStreamAddCaptureDependencies), FLAG(cudaStreamSetCaptureDependencies)}},
    {{"cudaEventCreateWithFlags"},
     {FLAG(cudaEventDefault), FLAG(cudaEventBlockingSync), FLAG(cudaEventDisableTiming),
      FLAG(cudaEventInterprocess)}},
    {{"cudaEventRecordWithFlags"}, {FLAG(cudaEventRecordDefault), FLAG(cudaEventRecordExternal)}},
    {{"cudaHostAlloc", "cudaHostGetFlags"},
     {FLAG(cudaHostAllocDefault), FLAG(cudaHostAllocPortable), FLAG(cudaHostAllocMapped),
      FLAG(cudaHostAllocWriteCombined)}},
    {{"cudaHostRegister"},
     {FLAG(cudaHostRegisterDefault), FLAG(cudaHostRegisterPortable), FLAG(cudaHostRegisterMapped),
      FLAG(cudaHostRegisterIoMemory), FLAG(cudaHostRegisterReadOnly)}},
    {{"cudaMallocManaged", "cudaStreamAttachMemAsync"},
     {FLAG(cudaMemAttachGlobal), FLAG(cudaMemAttachHost), FLAG(cudaMemAttachSingle)}},
    {{"cudaMallocArray", "cudaMalloc3DArray", "cudaMallocMipmappedArray", "cudaArrayGetInfo"},
     {FLAG(cudaArrayDefault), FLAG(cudaArrayLayered), FLAG(cudaArraySurfaceLoadStore), FLAG(cudaArrayCubemap),
      FLAG(cudaArrayTextureGather), FLAG(cudaArrayColorAttachment), FLAG(cudaArraySparse),
      FLAG(cudaArrayDeferredMapping)}},
    {{"cudaSetDeviceFlags", "cudaGetDeviceFlags"},
     {FLAG(cudaDeviceScheduleAuto), FLAG(cudaDeviceScheduleSpin), FLAG(cudaDeviceScheduleYield),
      FLAG(cudaDeviceScheduleBlockingSync), FLAG(cudaDeviceMapHost), FLAG(cudaDeviceLmemResizeToMax),
      FLAG(cudaDeviceSyncMemops)}},
    {{"cudaInitDevice"}, {FLAG(cudaInitDeviceFlagsAreValid)}},
    {{"cudaIpcOpenMemHandle"}, {FLAG(cudaIpcMemLazyEnablePeerAccess)}},
    {{"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags"},
     {FLAG(cudaOccupancyDefault), FLAG(cudaOccupancyDisableCachingOverride)}},
    {{"cudaGetDriverEntryPoint", "cudaGetDriverEntryPointByVersion"},
     {FLAG(cudaEnableDefault), FLAG(cudaEnableLegacyStream), FLAG(cudaEnablePerThreadDefaultStream)}},
    {{"cudaGraphInstantiate", "cudaGraphInstantiateWithFlags", "cudaGraphExecGetFlags"},
     {FLAG(cudaGraphInstantiateFlagAutoFreeOnLaunch), FLAG(cudaGraphInstantiateFlagUpload),
      FLAG(cudaGraphInstantiateFlagDeviceLaunch), FLAG(cudaGraphInstantiateFlagUseNodePriority)}},
    {{"cudaGraphDebugDotPrint"},
     {FLAG(cudaGraphDebugDotFlagsVerbose), FLAG(cudaGraphDebugDotFlagsKernelNodeParams),
      FLAG(cudaGraphDebugDotFlagsMemcpyNodeParams), FLAG(cudaGraphDebugDotFlagsMemsetNodeParams),
      FLAG(cudaGraphDebugDotFlagsHostNodeParams), FLAG(cudaGraphDebugDotFlagsEventNodeParams),
      FLAG(cudaGraphDebugDotFlagsExtSemasSignalNodeParams),
      FLAG(cudaGraphDebugDotFlagsExtSemasWaitNodeParams), FLAG(cudaGraphDebugDotFlagsKernelNodeAttributes),
      FLAG(cudaGraphDebugDotFlagsHandles), FLAG(cudaGraphDebugDotFlagsConditionalNodeParams)}},
    {{"cudaGraphConditionalHandleCreate"}, {FLAG(cudaGraphCondAssignDefault)}},
    {{"cudaUserObjectCreate"}, {FLAG(cudaUserObjectNoDestructorSync)}},
    {{"cudaGraphRetainUserObject"}, {FLAG(cudaGraphUserObjectMove)}},
    {{"cudaGraphicsResourceSetMapFlags"},
     {FLAG(cudaGraphicsMapFlagsNone), FLAG(cudaGraphicsMapFlagsReadOnly),
      FLAG(cudaGraphicsMapFlagsWriteDiscard)}},
    {{"cudaGraphicsGLRegisterBuffer", "cudaGraphicsGLRegisterImage", "cudaGraphicsEGLRegisterImage"},
     {FLAG(cudaGraphicsRegisterFlagsNone), FLAG(cudaGraphicsRegisterFlagsReadOnly),
      FLAG(cudaGraphicsRegisterFlagsWriteDiscard), FLAG(cudaGraphicsRegisterFlagsSurfaceLoadStore),
      FLAG(cudaGraphicsRegisterFlagsTextureGather)}},
};

}  // namespace

void show_flags(std::string& line, std::string_view function, unsigned long long flags) {
  const size_t start = line.size();
  const auto separator = [&] { return line.size() == start ? "" : "|"; };
  unsigned long long unnamed = flags;
  for (const Family& family : families) {
    if (std::ranges::count(family.functions, function) == 0) continue;
    for (const Flag& flag : family.flags) {
      if (flag.name == nullptr || (flag.bits == 0 ? flags != 0 : (flags & flag.bits) == 0)) continue;
      append(line, "{}{}", separator(), flag.name);
      unnamed &= ~static_cast<unsigned long long>(flag.bits);
    }
  }
  if (unnamed != 0) append(line, "{}{:#x}", separator(), unnamed);
  if (line.size() == start) line += '0';
}

}  // namespace opencudart::runtime
