// The manual's Error Handling. Programs print and compare these texts, so they are those that a GPU's driver
// gives.
#include "base/text/error_texts.hpp"
#include "cpu_driver/api/gate.hpp"

using namespace opencudart::cpu;

namespace {

opencudart::ErrorText described(CUresult code, const char*& cleared) {
  cleared = nullptr;
  const auto text = opencudart::text_of(code);
  require(text.has_value(), "no such result code: {}", static_cast<int>(code));
  return text.value_or(opencudart::ErrorText{});
}

}  // namespace

CUresult cuGetErrorName(CUresult code, const char** name) {
  return enter<Needs::nothing>([&] { *name = described(code, required(name)).name; });
}

CUresult cuGetErrorString(CUresult code, const char** text) {
  return enter<Needs::nothing>([&] { *text = described(code, required(text)).description; });
}
