#include "diagnostics/events/observation.hpp"

#include "base/settings/cuda_names.hpp"

namespace opencudart::diagnostics {
namespace {

// From "size, ..." or "Flags{flags, event_flags}, ...".
std::string_view take_parameter_name(std::string_view& source) {
  std::string_view name = source.substr(0, source.find(','));
  size_t length = name.size();
  if (const size_t brace = name.find('{'); brace != std::string_view::npos) {
    length = source.find('}') + 1;
    name = name.substr(brace + 1, name.find('}') - brace - 1);
  }
  source.remove_prefix(std::min(source.size(), length + std::string_view{", "}.size()));
  return name;
}

Function function_of(const Call& call, const LaunchesKernel* launch) {
  const std::string_view name = settings::manual_name(call.function);
  return {call.function, name, launch != nullptr && launch->by_chevrons ? "a <<<>>> launch" : name};
}

}  // namespace

Observation::Observation(const Call& call, int thread_id)
    : call_{call},
      api{*call.api},
      function{function_of(call, effect<LaunchesKernel>())},
      suffix{call.suffix != nullptr ? call.suffix : ""},
      thread{thread_id} {}

CUstream Observation::stream() const {
  if (CUstream named = call_.stream.value_or(nullptr)) return named;
  return suffix.empty() ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD;
}

std::string_view Observation::parameter_name(size_t position) const {
  std::string_view source = call_.source;
  while (position-- != 0) take_parameter_name(source);
  return take_parameter_name(source);
}

std::string Observation::arguments_text() const {
  std::string text;
  text.reserve(256);
  std::string_view source = call_.source;
  for (const Argument& each : arguments()) {
    text.append(text.empty() ? "" : ", ").append(take_parameter_name(source)).append("=");
    each.type->show(text, each.argument);
  }
  return text;
}

std::string Observation::outputs_text() const {
  std::string text;
  for (size_t position = 0; position < arguments().size() && succeeded(); ++position) {
    const Argument& each = arguments()[position];
    if (each.type->show_output == nullptr || each.pointer() == nullptr) continue;
    text.append(text.empty() ? "*" : ", *").append(parameter_name(position)).append("=");
    each.type->show_output(text, each.argument);
  }
  return text;
}

const Stack& Observation::stack() const {
  if (!stack_) stack_ = Stack::capture(call_.caller);
  return *stack_;
}

void Observation::refuse(cudaError_t code, std::string why) {
  answered = true;
  result = code;
  reason = std::move(why);
  start = Clock::now();
  api.note_refusal(failed() ? code : cudaSuccess);
  if (const auto* acquires = effect<Acquires>(); acquires != nullptr && acquires->clears_output)
    acquires->output.clear();
}

}  // namespace opencudart::diagnostics
