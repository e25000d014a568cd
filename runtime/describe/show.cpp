#include "runtime/describe/show.hpp"

#include "runtime/registry/registry.hpp"

namespace opencudart::runtime {

// A registered kernel or variable shows as its name.
void RuntimeValues::show(std::string& line, const void* value) {
  const Symbol* symbol = registry().find(value);
  if (symbol != nullptr) return show(line, symbol);
  show_address(line, reinterpret_cast<uintptr_t>(value));
}

void RuntimeValues::show(std::string& line, const Symbol* value) {
  line += value != nullptr && value->binary->wrapper != nullptr ? diagnostics::readable_name(value->name)
                                                                : "null";
}

void RuntimeValues::show(std::string& line, cudaStream_t value) {
  if (value != cudaStreamLegacy && value != cudaStreamPerThread)
    return show(line, static_cast<const void*>(value));
  line += value == cudaStreamLegacy ? "cudaStreamLegacy" : "cudaStreamPerThread";
}

void RuntimeValues::show(std::string& line, cudaChannelFormatDesc value) {
  Printer::show_fields(line, OPENCUDART_FIELD(x), OPENCUDART_FIELD(y), OPENCUDART_FIELD(z),
                       OPENCUDART_FIELD(w), OPENCUDART_FIELD(f));
}

void RuntimeValues::show(std::string& line, cudaExtent value) {
  diagnostics::append(line, "{}x{}x{}", value.width, value.height, value.depth);
}

void RuntimeValues::show(std::string& line, cudaLaunchConfig_t value) {
  Printer::show_fields(line, OPENCUDART_FIELD(gridDim), OPENCUDART_FIELD(blockDim),
                       OPENCUDART_FIELD(dynamicSmemBytes), OPENCUDART_FIELD(stream),
                       OPENCUDART_FIELD(numAttrs));
}

void RuntimeValues::show(std::string& line, cudaMemcpy3DParms value) {
  Printer::show_fields(line, OPENCUDART_FIELD(srcArray), OPENCUDART_FIELD(srcPtr), OPENCUDART_FIELD(dstArray),
                       OPENCUDART_FIELD(dstPtr), OPENCUDART_FIELD(extent), OPENCUDART_FIELD(kind));
}

void RuntimeValues::show(std::string& line, cudaMemLocation value) {
  Printer::show_fields(line, OPENCUDART_FIELD(type), OPENCUDART_FIELD(id));
}

void RuntimeValues::show(std::string& line, cudaPitchedPtr value) {
  Printer::show_fields(line, OPENCUDART_FIELD(ptr), OPENCUDART_FIELD(pitch), OPENCUDART_FIELD(xsize),
                       OPENCUDART_FIELD(ysize));
}

void RuntimeValues::show(std::string& line, cudaPointerAttributes value) {
  Printer::show_fields(line, OPENCUDART_FIELD(type), OPENCUDART_FIELD(device),
                       OPENCUDART_FIELD(devicePointer), OPENCUDART_FIELD(hostPointer));
}

}  // namespace opencudart::runtime
