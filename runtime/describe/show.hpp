// The runtime's types as text.
#pragma once

#include <driver_types.h>

#include "diagnostics/events/printer.hpp"

namespace opencudart::runtime {

struct Symbol;

struct RuntimeValues : diagnostics::CommonValues {
  using CommonValues::show;
  static void show(std::string& line, const void* value);
  static void show(std::string& line, const Symbol* value);
  static void show(std::string& line, cudaStream_t value);
  static void show(std::string& line, cudaChannelFormatDesc value);
  static void show(std::string& line, cudaExtent value);
  static void show(std::string& line, cudaLaunchConfig_t value);
  static void show(std::string& line, cudaMemcpy3DParms value);
  static void show(std::string& line, cudaMemLocation value);
  static void show(std::string& line, cudaPitchedPtr value);
  static void show(std::string& line, cudaPointerAttributes value);

  template <typename Enum>
  static constexpr int named_values =
      std::is_same_v<Enum, cudaDeviceAttr> ? cudaDevAttrMax : CommonValues::named_values<Enum>;

  template <typename T>
  static constexpr bool comes_singly = !std::is_same_v<T, const cudaMemLocation>;
};

using Printer = diagnostics::Printer<RuntimeValues>;

}  // namespace opencudart::runtime
