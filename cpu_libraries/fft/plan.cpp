#include "cpu_libraries/fft/plan.hpp"

#include <map>
#include <mutex>

namespace opencudart::libraries::fft {
namespace {

struct Plans {
  std::mutex mutex;
  std::map<cufftHandle, Plan> by_handle;
  cufftHandle last = 0;  // Numbers are not used again, so a stale handle is caught.
};

// It is never destroyed, since programs destroy plans as they exit.
Plans& plans() {
  static Plans& instance = *new Plans;
  return instance;
}

}  // namespace

cufftHandle add_plan(const Plan& plan) {
  Plans& all = plans();
  const std::scoped_lock lock{all.mutex};
  all.by_handle.emplace(++all.last, plan);
  return all.last;
}

void remove_plan(cufftHandle handle) {
  const std::scoped_lock lock{plans().mutex};
  require(plans().by_handle.erase(handle) == 1, CUFFT_INVALID_PLAN, "there is no plan {}", handle);
}

Plan& plan_of(cufftHandle handle) {
  const std::scoped_lock lock{plans().mutex};
  const auto found = plans().by_handle.find(handle);
  require(found != plans().by_handle.end(), CUFFT_INVALID_PLAN, "there is no plan {}", handle);
  return found->second;
}

const Problem& problem_of(const Plan& plan) {
  if (!plan.problem) refuse(CUFFT_INVALID_PLAN, "the plan has been created but not made");
  return *plan.problem;
}

}  // namespace opencudart::libraries::fft
