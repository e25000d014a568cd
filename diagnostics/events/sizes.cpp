#include "diagnostics/events/sizes.hpp"

#include "driver_layer/loader/array_formats.hpp"

namespace opencudart::diagnostics {
namespace {

size_t saturated(double bytes) { return bytes < 0x1p63 ? static_cast<size_t>(bytes) : SIZE_MAX; }

double elements_in(Extent extent) {
  const auto side = [](size_t length) { return static_cast<double>(std::max<size_t>(length, 1)); };
  return side(extent.width) * side(extent.height) * side(extent.depth);
}

}  // namespace

size_t pitched_bytes(Extent extent) {
  constexpr size_t pitch_alignment = 512;
  const double pitch =
      static_cast<double>(extent.width) + static_cast<double>(-extent.width % pitch_alignment);
  return saturated(pitch * static_cast<double>(extent.height) * static_cast<double>(extent.depth));
}

// The formats that only the driver has are those of video, which count as a byte for each channel.
size_t bytes_of_elements(const CUDA_ARRAY3D_DESCRIPTOR& array, double elements) {
  const auto format = driver::find_format(array.Format, array.NumChannels);
  const auto [bytes, side] = format ? block_of(*format) : driver::Block{std::min(array.NumChannels, 4U)};
  return saturated(elements * static_cast<double>(bytes) / static_cast<double>(side * side));
}

size_t bytes_of_array(const CUDA_ARRAY3D_DESCRIPTOR& array, unsigned levels) {
  if ((array.Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) != 0) return 0;
  const bool keeps_depth = (array.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) != 0;
  Extent extent{array.Width, array.Height, array.Depth};
  double elements = elements_in(extent);
  for (unsigned level = 1; level < levels && (extent.width | extent.height) > 1; ++level) {
    extent = {extent.width / 2, extent.height / 2, keeps_depth ? extent.depth : extent.depth / 2};
    elements += elements_in(extent);
  }
  return bytes_of_elements(array, elements);
}

}  // namespace opencudart::diagnostics
