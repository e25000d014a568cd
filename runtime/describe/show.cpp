#include "runtime/describe/show.hpp"

#include <array>
#include <charconv>

#include "diagnostics/events/text.hpp"
#include "runtime/registry/registry.hpp"

namespace opencudart::runtime {
namespace {

using diagnostics::append;

// A trace is mostly numbers, and this is several times quicker than a format.
template <typename Integer>
void append_number(std::string& line, const char* prefix, Integer value, int base = 10) {
  std::array<char, 24> digits{};
  line.append(prefix).append(digits.data(),
                             std::to_chars(digits.begin(), digits.end(), value, base).ptr - digits.data());
}

// Appends "{name=value, ...}".
template <typename... Values>
void show_fields(std::string& line, std::pair<const char*, Values>... fields) {
  const char* separator = "{";
  ((append(line, "{}{}=", std::exchange(separator, ", "), fields.first), show_value(line, fields.second)),
   ...);
  line += '}';
}

#define FIELD(name) std::make_pair(#name, value.name)

}  // namespace

// The spelling ends in "values = {first, second, (Enum)2}]".
void detail::show_enumerator(std::string& line, const char* spelling, int number) {
  constexpr std::string_view opening = "values = {";
  std::string_view names = spelling;
  names.remove_prefix(names.find("values = ") + opening.size());
  for (int skipped = 0; skipped < number && !names.empty(); ++skipped) {
    names.remove_prefix(std::min(names.find(' '), names.size() - 1) + 1);
  }
  if (number < 0 || !names.starts_with("cuda")) return show(line, static_cast<long long>(number));
  line += names.substr(0, names.find_first_of(",}>"));
}

void show(std::string& line, long long value) { append_number(line, "", value); }

void show(std::string& line, unsigned long long value) { append_number(line, "", value); }

void show(std::string& line, float value) { append(line, "{}", value); }

// A registered kernel or variable shows as its name.
void show(std::string& line, const void* value) {
  const Symbol* symbol = registry().find(value);
  if (symbol != nullptr) return show(line, symbol);
  if (value != nullptr) return append_number(line, "0x", reinterpret_cast<std::uintptr_t>(value), 16);
  line += "null";
}

void show(std::string& line, const char* value) {
  if (value == nullptr) return show(line, static_cast<const void*>(nullptr));
  append(line, "\"{}\"", diagnostics::quotable(value));
}

void show(std::string& line, const Symbol* value) {
  line += value != nullptr && value->binary->wrapper != nullptr ? diagnostics::readable_name(value->name)
                                                                : "null";
}

void show(std::string& line, cudaStream_t value) {
  if (value != cudaStreamLegacy && value != cudaStreamPerThread)
    return show(line, static_cast<const void*>(value));
  line += value == cudaStreamLegacy ? "cudaStreamLegacy" : "cudaStreamPerThread";
}

void show(std::string& line, dim3 value) {
  append_number(line, "", value.x);
  append_number(line, "x", value.y);
  append_number(line, "x", value.z);
}

void show(std::string& line, cudaChannelFormatDesc value) {
  show_fields(line, FIELD(x), FIELD(y), FIELD(z), FIELD(w), FIELD(f));
}

void show(std::string& line, cudaExtent value) {
  append(line, "{}x{}x{}", value.width, value.height, value.depth);
}

void show(std::string& line, cudaLaunchConfig_t value) {
  show_fields(line, FIELD(gridDim), FIELD(blockDim), FIELD(dynamicSmemBytes), FIELD(stream), FIELD(numAttrs));
}

void show(std::string& line, cudaMemcpy3DParms value) {
  show_fields(line, FIELD(srcArray), FIELD(srcPtr), FIELD(dstArray), FIELD(dstPtr), FIELD(extent),
              FIELD(kind));
}

void show(std::string& line, cudaMemLocation value) { show_fields(line, FIELD(type), FIELD(id)); }

void show(std::string& line, cudaPitchedPtr value) {
  show_fields(line, FIELD(ptr), FIELD(pitch), FIELD(xsize), FIELD(ysize));
}

void show(std::string& line, cudaPointerAttributes value) {
  show_fields(line, FIELD(type), FIELD(device), FIELD(devicePointer), FIELD(hostPointer));
}

}  // namespace opencudart::runtime
