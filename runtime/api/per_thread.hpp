// The form of a function that a program built with --default-stream per-thread calls. It leaves its suffix on
// the thread and calls the plain function, whose gate then hands the body the driver's per-thread table.
#pragma once

#include <tuple>

#include "runtime/api/exports.hpp"
#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {

template <typename... Parameters>
std::tuple<Parameters...> parameters_of(cudaError_t (*)(Parameters...));

template <auto function, size_t index>
using ParameterOf = std::tuple_element_t<index, decltype(parameters_of(function))>;

}  // namespace opencudart::runtime

// OPENCUDART_PER_THREAD(cudaMemcpy, _ptds, 4). C++ cannot define a function from its type alone, so this
// states how many parameters it has. A wrong count does not compile. The name may be a macro, as some are in
// CUDA 12.
#define OPENCUDART_PER_THREAD(name, suffix, count) OPENCUDART_DEFINE_PER_THREAD(name, suffix, count)

#define OPENCUDART_DEFINE_PER_THREAD(name, suffix, count)                                           \
  OPENCUDART_EXPORT cudaError_t name##suffix(OPENCUDART_EACH_##count(OPENCUDART_PARAMETER, name)) { \
    ::opencudart::runtime::this_thread().per_thread_suffix = #suffix;                               \
    return (&(name))(OPENCUDART_EACH_##count(OPENCUDART_ARGUMENT, name));                           \
  }

#define OPENCUDART_EACH_1(item, name) item(name, 0)
#define OPENCUDART_EACH_2(item, name) OPENCUDART_EACH_1(item, name), item(name, 1)
#define OPENCUDART_EACH_3(item, name) OPENCUDART_EACH_2(item, name), item(name, 2)
#define OPENCUDART_EACH_4(item, name) OPENCUDART_EACH_3(item, name), item(name, 3)
#define OPENCUDART_EACH_5(item, name) OPENCUDART_EACH_4(item, name), item(name, 4)
#define OPENCUDART_EACH_6(item, name) OPENCUDART_EACH_5(item, name), item(name, 5)
#define OPENCUDART_EACH_7(item, name) OPENCUDART_EACH_6(item, name), item(name, 6)
#define OPENCUDART_EACH_8(item, name) OPENCUDART_EACH_7(item, name), item(name, 7)
#define OPENCUDART_EACH_9(item, name) OPENCUDART_EACH_8(item, name), item(name, 8)
#define OPENCUDART_PARAMETER(name, index) ::opencudart::runtime::ParameterOf<name, index> argument##index
#define OPENCUDART_ARGUMENT(name, index) argument##index
