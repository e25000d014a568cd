// Plans, and the table that gives them their numbers.
#pragma once

#include "cpu_libraries/common/call.hpp"
#include "cpu_libraries/fft/problem.hpp"

namespace opencudart::libraries::fft {

struct Plan {
  std::optional<Problem> problem;  // Nothing between cufftCreate and cufftMakePlan*.
  CUstream stream = nullptr;
  // Hints on how to plan, which are only given back.
  long long is_patient = 0;
  long long host_threads = 0;
};

cufftHandle add_plan(const Plan& plan);
void remove_plan(cufftHandle handle);

// These refuse a handle that names no plan, and the second one a plan that is not made yet.
Plan& plan_of(cufftHandle handle);
const Problem& problem_of(const Plan& plan);

}  // namespace opencudart::libraries::fft
