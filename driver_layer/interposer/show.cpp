#include "driver_layer/interposer/show.hpp"

namespace opencudart::interposer {

void DriverValues::show(std::string& line, const void* value) {
  show_address(line, reinterpret_cast<uintptr_t>(value));
}

void DriverValues::show(std::string& line, CUstream value) {
  if (value != CU_STREAM_LEGACY && value != CU_STREAM_PER_THREAD)
    return show(line, static_cast<const void*>(value));
  line += value == CU_STREAM_LEGACY ? "CU_STREAM_LEGACY" : "CU_STREAM_PER_THREAD";
}

void DriverValues::show(std::string& line, CUDA_ARRAY3D_DESCRIPTOR value) {
  Printer::show_fields(line, OPENCUDART_FIELD(Width), OPENCUDART_FIELD(Height), OPENCUDART_FIELD(Depth),
                       OPENCUDART_FIELD(Format), OPENCUDART_FIELD(NumChannels), OPENCUDART_FIELD(Flags));
}

void DriverValues::show(std::string& line, CUlaunchConfig value) {
  Printer::show_fields(line, std::make_pair("gridDim", dim3{value.gridDimX, value.gridDimY, value.gridDimZ}),
                       std::make_pair("blockDim", dim3{value.blockDimX, value.blockDimY, value.blockDimZ}),
                       OPENCUDART_FIELD(sharedMemBytes), OPENCUDART_FIELD(hStream),
                       OPENCUDART_FIELD(numAttrs));
}

void DriverValues::show(std::string& line, CUmemAllocationProp value) {
  Printer::show_fields(line, OPENCUDART_FIELD(type), OPENCUDART_FIELD(requestedHandleTypes),
                       OPENCUDART_FIELD(location));
}

void DriverValues::show(std::string& line, CUmemLocation value) {
  Printer::show_fields(line, OPENCUDART_FIELD(type), OPENCUDART_FIELD(id));
}

}  // namespace opencudart::interposer
