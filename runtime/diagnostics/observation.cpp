#include "runtime/diagnostics/observation.hpp"

#include <algorithm>

#include "runtime/core/contexts.hpp"
#include "runtime/diagnostics/flags.hpp"

namespace opencudart::runtime {
namespace {

// By their types these might be outputs, but they are arrays, and may have no first element to show.
constexpr std::string_view arrays[] = {"args",
                                       "attrsIdxs",
                                       "capabilities",
                                       "data",
                                       "dataSizes",
                                       "dependencies",
                                       "device_arr",
                                       "dptrs",
                                       "dsts",
                                       "from",
                                       "jitOptions",
                                       "jitOptionsValues",
                                       "kernels",
                                       "libraryOptions",
                                       "libraryOptionValues",
                                       "nodes",
                                       "pCudaDevices",
                                       "pDependencies",
                                       "pDependentNodes",
                                       "pRootNodes",
                                       "prefetchLocIdxs",
                                       "prefetchLocs",
                                       "resources",
                                       "sizes",
                                       "srcs",
                                       "to"};

// Flags are shown as numbers first, whatever their type, and then by name.
void show_parameter(std::string& line, const Function& function, std::string_view name,
                    Argument::Show show_as, const void* value) {
  line += name;
  line += '=';
  const size_t start = line.size();
  show_as(line, value);
  if (name != "flags" && name != "pFlags" && name != "deviceFlags") return;
  if (line.find_first_not_of("0123456789", start) != std::string::npos) return;
  const unsigned long long flags = std::stoull(line.substr(start));
  line.resize(start);
  show_flags(line, name == "deviceFlags" ? "cudaSetDeviceFlags" : function.name, flags);
}

}  // namespace

Observation::Observation(const Call& call, int thread_id)
    : function{Function::of(call)},
      twin{this_thread().twin != nullptr ? this_thread().twin : ""},
      thread{thread_id},
      call_{call} {}

size_t Observation::position_of(std::string_view name) const {
  return std::ranges::find(function.parameters, name) - function.parameters.begin();
}

CUstream Observation::stream() const {
  const auto* config = argument<const cudaLaunchConfig_t*>("config");
  CUstream named =
      config != nullptr ? config->stream : argument<CUstream>(has("hStream") ? "hStream" : "stream");
  if (named != nullptr) return named;
  return *twin != '\0' ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

const Stack& Observation::stack() const {
  if (!stack_) stack_ = Stack::capture(call_.caller);
  return *stack_;
}

std::string Observation::arguments_text() const {
  std::string text;
  text.reserve(256);
  for (size_t index = 0; index < call_.arguments.size(); ++index) {
    if (index != 0) text += ", ";
    const Argument& it = call_.arguments[index];
    show_parameter(text, function, function.parameters[index], it.type->show, it.value);
  }
  return text;
}

std::string Observation::outputs_text() const {
  std::string text;
  for (size_t index = 0; index < call_.arguments.size() && succeeded(); ++index) {
    const Argument& it = call_.arguments[index];
    const std::string_view name = function.parameters[index];
    if (it.type->show_output == nullptr || argument<void*>(index) == nullptr ||
        std::ranges::count(arrays, name) != 0)
      continue;
    text += text.empty() ? "*" : ", *";
    show_parameter(text, function, name, it.type->show_output, it.value);
  }
  return text;
}

void Observation::refuse(cudaError_t code, std::string why) {
  answered = true;
  result = code;
  reason = std::move(why);
  start = Clock::now();

  // What the gate and the body would have done.
  this_thread().twin = nullptr;
  if (failed()) set_last_error(code);
  const bool yields_null = function.name == "cudaHostAlloc" ||
                           (function.name.starts_with("cudaMalloc") && (has("devPtr") || has("ptr")));
  if (void** block = argument<void**>(0); yields_null && block != nullptr) *block = nullptr;
}

bool Observation::ends_early() const {
  if (has("symbol")) return argument<size_t>("count") == 0;
  const auto is_null = [&](std::string_view name) { return has(name) && argument<void*>(name) == nullptr; };
  return function.name.starts_with("cudaMalloc") &&
         (argument<void*>(0) == nullptr || is_null("pitch") || is_null("desc"));
}

bool Observation::moves_nothing() const {
  if (function.role != Function::Role::copies && function.role != Function::Role::sets) return false;
  const auto is_empty = [](cudaExtent it) { return it.width == 0 || it.height == 0 || it.depth == 0; };
  if (has("extent")) return is_empty(argument<cudaExtent>("extent"));
  if (const auto* copy = argument<const cudaMemcpy3DParms*>("p");
      copy != nullptr && !function.name_has("Peer"))
    return is_empty(copy->extent);
  const auto is_zero = [&](std::string_view name) { return has(name) && argument<size_t>(name) == 0; };
  return is_zero("count") || is_zero("width") || is_zero("height");
}

const Driver* driver_in_context() {
  if (!process().status) return nullptr;
  const Driver& cu = process().driver.legacy;
  return context_is_unchanged(cu, this_thread()) || bind_context(cu, this_thread()) ? &cu : nullptr;
}

}  // namespace opencudart::runtime
