// The ways to make a plan, its life, and what is refused. A transform of four points or fewer is exact.
#include <cufftXt.h>

#include "compat_tests/cases/libraries/support/library_case.hpp"
#include "compat_tests/harness/children.hpp"

using library::digest_of;
using library::Operand;

namespace {

constexpr size_t room = 256;

template <typename Real>
Operand<Real> some_input() {
  corpus::Random random{"plans"};
  return Operand<Real>{library::whole_numbers<Real>(room, random)};
}

template <typename Real = float, typename In, typename Out, typename... Direction>
std::string run(cufftResult (*execute)(cufftHandle, In*, Out*, Direction...), cufftHandle plan,
                Direction... direction) {
  const Operand<Real> input = some_input<Real>();
  const Operand<Real> output{room};
  const cufftResult result =
      execute(plan, input.template get<In>(), output.template get<Out>(), direction...);
  return result == CUFFT_SUCCESS ? digest_of(output.read()) : compat::text(result);
}

cufftHandle blank_plan() {
  corpus::use_device();
  cufftHandle plan = 0;
  PREPARE(cufftCreate(&plan));
  return plan;
}

cufftHandle plan_of(cufftType type) {
  const cufftHandle plan = blank_plan();
  size_t work = 0;
  PREPARE(cufftMakePlan1d(plan, 4, type, 2, &work));
  return plan;
}

struct Many {
  int rank = 2;
  long long n[4] = {4, 4, 4, 4};
  long long inembed[4] = {4, 4, 4, 4};
  long long onembed[4] = {4, 4, 4, 4};
  long long istride = 1;
  long long ostride = 1;
  long long idist = 16;
  long long odist = 16;
  long long batch = 2;
  cudaDataType input = CUDA_C_32F;
  cudaDataType output = CUDA_C_32F;
  cudaDataType execution = CUDA_C_32F;
};

cufftResult make(cufftHandle plan, Many& p) {
  size_t work = 0;
  return cufftXtMakePlanMany(plan, p.rank, p.n, p.inembed, p.istride, p.idist, p.input, p.onembed, p.ostride,
                             p.odist, p.output, p.batch, &work, p.execution);
}

std::string make_and_run(Many& p) {
  const cufftHandle plan = blank_plan();
  const cufftResult result = make(plan, p);
  return result == CUFFT_SUCCESS ? run(cufftXtExec, plan, CUFFT_FORWARD) : compat::text(result);
}

struct Step {
  const char* text;
  std::string (*take)();
};

#define STEP(...)                                          \
  Step {                                                   \
    #__VA_ARGS__, [] { return compat::text(__VA_ARGS__); } \
  }
#define CHANGE(...)                   \
  Step {                              \
    "a plan with " #__VA_ARGS__, [] { \
      Many p;                         \
      __VA_ARGS__;                    \
      return make_and_run(p);         \
    }                                 \
  }

void survive(const std::vector<Step>& steps) {
  compat::survive_each(
      steps.size(), [&](size_t index) { return steps[index].text; },
      [&](size_t index) {
        corpus::use_device();
        return steps[index].take();
      });
}

// What the steps write to.
cufftHandle made;
size_t size;
long long property;
int number;

}  // namespace

COMPAT_CASE("plan/each way to make one") {
  corpus::use_device();
  int n[] = {2, 4};
  long long wide[] = {2, 4};
  OBSERVE(cufftPlan1d(&made, 4, CUFFT_C2C, 3));
  OBSERVE(run(cufftExecC2C, made, CUFFT_INVERSE));
  OBSERVE(cufftPlan2d(&made, 2, 4, CUFFT_R2C));
  OBSERVE(run(cufftExecR2C, made));
  OBSERVE(cufftPlan3d(&made, 2, 4, 2, CUFFT_Z2Z));
  OBSERVE(run<double>(cufftExecZ2Z, made, CUFFT_FORWARD));
  OBSERVE(cufftPlanMany(&made, 2, n, nullptr, 0, 0, nullptr, 0, 0, CUFFT_D2Z, 3));
  OBSERVE(run<double>(cufftExecD2Z, made));
  OBSERVE(cufftMakePlan2d(made = blank_plan(), 4, 2, CUFFT_C2C, &size));
  OBSERVE(run(cufftExecC2C, made, CUFFT_FORWARD));
  OBSERVE(cufftMakePlan3d(made = blank_plan(), 2, 2, 4, CUFFT_R2C, &size));
  OBSERVE(run(cufftExecR2C, made));
  OBSERVE(cufftMakePlanMany(made = blank_plan(), 2, n, n, 2, 1, n, 1, 9, CUFFT_C2C, 2, &size));
  OBSERVE(run(cufftExecC2C, made, CUFFT_FORWARD));
  OBSERVE(cufftMakePlanMany64(made = blank_plan(), 2, wide, wide, 2, 1, wide, 1, 9, CUFFT_C2C, 2, &size));
  OBSERVE(run(cufftExecC2C, made, CUFFT_FORWARD));
  OBSERVE(cufftMakePlanMany(made = blank_plan(), 2, n, n, 2, 1, nullptr, 2, 1, CUFFT_C2C, 2, &size));
  OBSERVE(run(cufftExecC2C, made, CUFFT_FORWARD));
}

COMPAT_CASE("plan/a real result ignores the imaginary parts that symmetry forbids") {
  OBSERVE(run(cufftExecC2R, plan_of(CUFFT_C2R)));
  OBSERVE(run<double>(cufftExecZ2D, plan_of(CUFFT_Z2D)));
}

COMPAT_CASE("plan/sizes of work areas are given") {
  const cufftHandle plan = blank_plan();
  int n[] = {8, 8};
  long long wide[] = {8, 8};
  size_t later = 1;
  OBSERVE(cufftEstimate1d(8, CUFFT_C2C, 1, &size));
  OBSERVE(cufftEstimate2d(8, 8, CUFFT_R2C, &size));
  OBSERVE(cufftEstimate3d(8, 8, 8, CUFFT_Z2D, &size));
  OBSERVE(cufftEstimateMany(2, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 2, &size));
  OBSERVE(cufftGetSize1d(plan, 8, CUFFT_C2C, 1, &size));
  OBSERVE(cufftGetSize2d(plan, 8, 8, CUFFT_C2C, &size));
  OBSERVE(cufftGetSize3d(plan, 8, 8, 8, CUFFT_C2C, &size));
  OBSERVE(cufftGetSizeMany(plan, 2, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 2, &size));
  OBSERVE(cufftGetSizeMany64(plan, 2, wide, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 2, &size));
  OBSERVE(cufftXtGetSizeMany(plan, 2, wide, nullptr, 1, 0, CUDA_C_32F, nullptr, 1, 0, CUDA_C_32F, 2, &size,
                             CUDA_C_32F));
  OBSERVE(cufftSetAutoAllocation(plan, 0));
  OBSERVE(cufftMakePlan1d(plan, 4, CUFFT_C2C, 2, &size));
  OBSERVE(cufftGetSize(plan, &later));
  OBSERVE(later == size);
  OBSERVE(cufftSetWorkArea(plan, Operand<char>{size + 1}.get()));
  OBSERVE(run(cufftExecC2C, plan, CUFFT_FORWARD));
}

COMPAT_CASE("plan/a captured transform is replayed on new data") {
  const cufftHandle plan = plan_of(CUFFT_C2C);
  const Operand<float> data = some_input<float>();
  CUstream stream = fixture::new_stream();
  CUgraph graph = nullptr;
  OBSERVE(cufftSetStream(plan, stream));
  PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OBSERVE(cufftExecC2C(plan, data.get<cufftComplex>(), data.get<cufftComplex>(), CUFFT_FORWARD));
  PREPARE(cuStreamEndCapture(stream, &graph));
  CUgraphExec exec = fixture::instantiate(graph);
  for (const int replays : {0, 1, 2}) {
    compat::observe(compat::words("after", replays), digest_of(data.read()));
    PREPARE(cuGraphLaunch(exec, stream));
  }
}

COMPAT_CASE("argument/bad shapes and types") {
  survive({
      STEP(cufftPlan1d(&made, 0, CUFFT_C2C, 1)),
      STEP(cufftPlan1d(&made, -4, CUFFT_C2C, 1)),
      STEP(cufftPlan1d(&made, 4, CUFFT_C2C, 0)),
      STEP(cufftPlan1d(&made, 4, cufftType{}, 1)),
      STEP(cufftPlan2d(&made, 4, 0, CUFFT_C2C)),
      STEP(run(cufftExecC2C, made, CUFFT_FORWARD)),
      STEP(cufftPlan3d(&made, 4, 2, 0, CUFFT_R2C)),
      STEP(run(cufftExecR2C, made)),
      STEP(cufftPlan2d(&made, 0, 4, CUFFT_C2C)),
      STEP(cufftPlanMany(&made, 1, &(number = 4), nullptr, 1, 4, &number, 1, 4, CUFFT_C2C, 2)),
      STEP(cufftEstimate1d(0, CUFFT_C2C, 1, &size)),
      CHANGE(p.rank = 0),
      CHANGE(p.rank = 4),
      CHANGE(p.batch = -1),
      CHANGE(p.istride = 0),
      CHANGE(p.ostride = 0),
      CHANGE(p.istride = -1),
      CHANGE(p.idist = 0),
      CHANGE(p.odist = 0),
      CHANGE(p.idist = -16),
      CHANGE(p.inembed[1] = 3),
      CHANGE(p.onembed[1] = 3, p.n[0] = 1),
      CHANGE(p.inembed[1] = 0),
      CHANGE(p.inembed[0] = 0),
      CHANGE(p.input = p.output = CUDA_R_32F),
      CHANGE(p.output = CUDA_C_64F),
      CHANGE(p.execution = CUDA_C_64F),
      CHANGE(p.execution = CUDA_R_32F),
      CHANGE(p.input = p.output = p.execution = CUDA_C_32I),
      CHANGE(p.input = p.output = p.execution = CUDA_C_16BF, p.n[0] = 3),
      CHANGE(p.batch = 1, p.idist = p.odist = 0),
      CHANGE(p.n[1] = 0),
  });
}

COMPAT_CASE("argument/bad handles, pointers and orders of calls") {
  survive({
      STEP(cufftCreate(nullptr)),
      STEP(cufftPlan1d(nullptr, 4, CUFFT_C2C, 1)),
      STEP(cufftMakePlan1d(blank_plan(), 4, CUFFT_C2C, 1, nullptr)),
      STEP(cufftMakePlan1d(plan_of(CUFFT_C2C), 4, CUFFT_C2C, 1, &size)),
      STEP(cufftPlanMany(&made, 1, nullptr, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1)),
      STEP(cufftEstimate1d(4, CUFFT_C2C, 1, nullptr)),
      STEP(cufftGetSize(blank_plan(), &size)),
      STEP(cufftGetSize(plan_of(CUFFT_C2C), nullptr)),
      STEP(cufftSetStream(blank_plan(), nullptr)),
      STEP(cufftSetStream(9999, nullptr)),
      STEP(cufftSetWorkArea(blank_plan(), nullptr)),
      STEP(cufftSetWorkArea(plan_of(CUFFT_C2C), nullptr)),
      STEP(cufftSetAutoAllocation(plan_of(CUFFT_C2C), 0)),
      STEP(cufftDestroy(9999)),
      STEP(cufftDestroy(0)),
      STEP(cufftDestroy(made = blank_plan())),
      STEP(cufftDestroy(made)),
      STEP(run(cufftExecC2C, blank_plan(), CUFFT_FORWARD)),
      STEP(run(cufftExecC2C, plan_of(CUFFT_C2C), 0)),
      STEP(run(cufftExecC2C, plan_of(CUFFT_C2C), 2)),
      STEP(run(cufftXtExec, plan_of(CUFFT_R2C), 0)),
      STEP(run(cufftXtExec, plan_of(CUFFT_R2C), CUFFT_INVERSE)),
      STEP(run(cufftXtExec, plan_of(CUFFT_C2R), CUFFT_FORWARD)),
      STEP(run(cufftExecR2C, plan_of(CUFFT_C2C))),
      STEP(run<double>(cufftExecZ2Z, plan_of(CUFFT_C2C), CUFFT_FORWARD)),
      STEP(cufftExecC2C(plan_of(CUFFT_C2C), nullptr, nullptr, CUFFT_FORWARD)),
      STEP(cufftXtExec(plan_of(CUFFT_R2C), some_input<float>().get() + 1, some_input<float>().get(),
                       CUFFT_FORWARD)),
      STEP(cufftXtExec(plan_of(CUFFT_C2R), some_input<float>().get(), some_input<float>().get() + 1,
                       CUFFT_INVERSE)),
      STEP(cufftSetPlanPropertyInt64(made = blank_plan(), NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 1)),
      STEP(cufftGetPlanPropertyInt64(made, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, &property)),
      STEP(property),
      STEP(cufftResetPlanProperty(made, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT)),
      STEP(cufftGetVersion(nullptr)),
      STEP(cufftGetProperty(static_cast<libraryPropertyType>(3), &number)),
      STEP(cufftGetProperty(MAJOR_VERSION, &number)),
      STEP(number),
  });
}
