// The Driver API's types as text, and the names of its flags.
#pragma once

#include <cuda.h>

#include "diagnostics/events/argument.hpp"
#include "diagnostics/events/printer.hpp"

namespace opencudart::interposer {

struct DriverValues : diagnostics::CommonValues {
  using CommonValues::show;
  static void show(std::string& line, const void* value);
  static void show(std::string& line, CUstream value);
  static void show(std::string& line, CUDA_ARRAY3D_DESCRIPTOR value);
  static void show(std::string& line, CUlaunchConfig value);
  static void show(std::string& line, CUmemAllocationProp value);
  static void show(std::string& line, CUmemLocation value);

  template <typename Enum>
  static constexpr int named_values =
      std::is_same_v<Enum, CUdevice_attribute> ? CU_DEVICE_ATTRIBUTE_MAX : CommonValues::named_values<Enum>;

  // Some handles have the same type. They read as well in hexadecimal.
  template <typename T>
  static constexpr bool is_address = std::is_same_v<T, CUdeviceptr>;
};

using Printer = diagnostics::Printer<DriverValues>;

#define FLAG(name) {#name, name}

inline constexpr diagnostics::FlagName stream_flags[] = {FLAG(CU_STREAM_DEFAULT),
                                                         FLAG(CU_STREAM_NON_BLOCKING)};
inline constexpr diagnostics::FlagName event_flags[] = {FLAG(CU_EVENT_DEFAULT), FLAG(CU_EVENT_BLOCKING_SYNC),
                                                        FLAG(CU_EVENT_DISABLE_TIMING),
                                                        FLAG(CU_EVENT_INTERPROCESS)};
inline constexpr diagnostics::FlagName host_alloc_flags[] = {
    FLAG(CU_MEMHOSTALLOC_PORTABLE), FLAG(CU_MEMHOSTALLOC_DEVICEMAP), FLAG(CU_MEMHOSTALLOC_WRITECOMBINED)};
inline constexpr diagnostics::FlagName attach_flags[] = {FLAG(CU_MEM_ATTACH_GLOBAL), FLAG(CU_MEM_ATTACH_HOST),
                                                         FLAG(CU_MEM_ATTACH_SINGLE)};

#undef FLAG

}  // namespace opencudart::interposer
