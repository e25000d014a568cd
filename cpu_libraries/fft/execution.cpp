// The calls that run a plan.
#include <cufftXt.h>

#include "cpu_libraries/fft/plan.hpp"
#include "cpu_libraries/fft/transform.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::fft;

namespace {

Direction direction_of(Kind kind, int sign) {
  require(sign == CUFFT_FORWARD || sign == CUFFT_INVERSE, CUFFT_INVALID_VALUE, "direction is {}", sign);
  require(kind == Kind::complex_to_complex || (kind == Kind::real_to_complex) == (sign == CUFFT_FORWARD),
          CUFFT_INVALID_VALUE, "a real transform has only one direction");
  return sign == CUFFT_FORWARD ? Direction::forward : Direction::inverse;
}

// As in NVIDIA's, the plan alone gives the types, whichever entry point runs it.
void execute(cufftHandle handle, const void* input, void* output, int sign) {
  const Plan& plan = plan_of(handle);
  const Problem& problem = problem_of(plan);
  for (const void* data : {input, static_cast<const void*>(output)}) {
    require(data != nullptr, CUFFT_EXEC_FAILED, "the data is null");
    require(reinterpret_cast<uintptr_t>(data) % size_of(problem.type.precision) == 0, CUFFT_INVALID_VALUE,
            "even real data must be aligned as a complex number is");
  }
  launch(plan.stream, [=, direction = direction_of(problem.type.kind, sign)](const Device& device) {
    transform(device, problem, input, output, direction);
  });
}

}  // namespace

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* idata, cufftComplex* odata, int direction) {
  return enter([&] { execute(plan, idata, odata, direction); });
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal* idata, cufftComplex* odata) {
  return enter([&] { execute(plan, idata, odata, CUFFT_FORWARD); });
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* idata, cufftReal* odata) {
  return enter([&] { execute(plan, idata, odata, CUFFT_INVERSE); });
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* idata, cufftDoubleComplex* odata,
                         int direction) {
  return enter([&] { execute(plan, idata, odata, direction); });
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* idata, cufftDoubleComplex* odata) {
  return enter([&] { execute(plan, idata, odata, CUFFT_FORWARD); });
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* idata, cufftDoubleReal* odata) {
  return enter([&] { execute(plan, idata, odata, CUFFT_INVERSE); });
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return enter([&] { execute(plan, input, output, direction); });
}
