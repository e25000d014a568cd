// How the driver says no: a result code with its reason, thrown to the gate that every entry point passes.
#pragma once

#include <cuda.h>
#include <fmt/core.h>

#include <span>
#include <string>

namespace opencudart::cpu {

struct Refusal {
  CUresult code;
  std::string reason;  // For the driver's log.
};

[[noreturn]] void throw_refusal(CUresult code, fmt::string_view reason, fmt::format_args values);

template <typename... Values>
[[noreturn]] void refuse(CUresult code, fmt::format_string<const Values&...> reason,
                         const Values&... values) {
  throw_refusal(code, reason, fmt::make_format_args(values...));
}

template <typename... Values>
void require(bool holds, CUresult code, fmt::format_string<const Values&...> reason,
             const Values&... values) {
  if (!holds) throw_refusal(code, reason, fmt::make_format_args(values...));
}

// With no code named, it is CUDA_ERROR_INVALID_VALUE.
template <typename... Values>
void require(bool holds, fmt::format_string<const Values&...> reason, const Values&... values) {
  if (!holds) throw_refusal(CUDA_ERROR_INVALID_VALUE, reason, fmt::make_format_args(values...));
}

// What a pointer argument points to.
template <typename T>
T& required(T* argument) {
  if (argument == nullptr) refuse(CUDA_ERROR_INVALID_VALUE, "a required pointer is null");
  return *argument;
}

// An array argument, which may be null only if it is empty.
template <typename T>
std::span<T> required(T* items, std::size_t count) {
  return {count == 0 ? items : &required(items), count};
}

template <typename T, typename Value>
void store_if_wanted(T* result, const Value& value) {
  if (result != nullptr) *result = value;
}

inline void require_flags(unsigned long long flags, unsigned long long known) {
  require((flags & ~known) == 0, "flags {:#x} are not among {:#x}", flags, known);
}

}  // namespace opencudart::cpu
