// cuFFT's version, and a plan's life and options.
#include <cufftXt.h>

#include "cpu_libraries/fft/plan.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::fft;

const Statuses opencudart::libraries::this_library{
    CUFFT_NOT_SUPPORTED, CUFFT_SETUP_FAILED, CUFFT_ALLOC_FAILED, CUFFT_EXEC_FAILED, CUFFT_INVALID_VALUE};

namespace {

int major_version() { return opencudart_cuda_major == 12 ? 11 : 12; }
int minor_version() { return opencudart_cuda_major == 12 ? 4 : 5; }

long long& property_of(cufftHandle plan, cufftProperty property) {
  switch (property) {
    case NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT: return plan_of(plan).is_patient;
    case NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS: return plan_of(plan).host_threads;
    default: unsupported("the property");
  }
}

}  // namespace

cufftResult cufftGetVersion(int* version) {
  if (version != nullptr) *version = major_version() * 1000 + minor_version() * 100;
  return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int* value) {
  return enter([&] {
    switch (type) {
      case MAJOR_VERSION: required(value) = major_version(); return;
      case MINOR_VERSION: required(value) = minor_version(); return;
      case PATCH_LEVEL: required(value) = 0; return;
    }
    refuse(CUFFT_INVALID_TYPE, "there is no such property");
  });
}

cufftResult cufftCreate(cufftHandle* handle) {
  return enter([&] {
    cufftHandle& result = required(handle);
    result = add_plan({});
  });
}

cufftResult cufftDestroy(cufftHandle plan) {
  return enter([&] { remove_plan(plan); });
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return enter([&] { plan_of(plan).stream = stream; });
}

// A plan needs no work area, so the next three have nothing to set.
cufftResult cufftSetAutoAllocation(cufftHandle plan, int /*autoAllocate*/) {
  return enter([&] { plan_of(plan); });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* /*workArea*/) {
  return enter([&] { plan_of(plan); });
}

cufftResult cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy /*policy*/,
                                     size_t* /*workSize*/) {
  return enter([&] { plan_of(plan); });
}

cufftResult cufftSetPlanPropertyInt64(cufftHandle plan, cufftProperty property,
                                      const long long inputValueInt) {
  return enter([&] { property_of(plan, property) = inputValueInt; });
}

cufftResult cufftGetPlanPropertyInt64(cufftHandle plan, cufftProperty property, long long* returnPtrValue) {
  return enter([&] { required(returnPtrValue) = property_of(plan, property); });
}

cufftResult cufftResetPlanProperty(cufftHandle plan, cufftProperty property) {
  return enter([&] { property_of(plan, property) = 0; });
}
