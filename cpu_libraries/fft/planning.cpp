// The calls that make a plan or size its work area. The work uses the host's heap, so every size is 0.
#include <cufftXt.h>

#include "cpu_libraries/fft/plan.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::fft;

namespace {

Problem single(cufftType type, std::initializer_list<int> n) {
  return describe(type_of(type), static_cast<int>(n.size()), n.begin(), 1);
}

// After a refusal, the handle names no plan.
template <typename Describe>
void create(cufftHandle* handle, const Describe& describe_problem) {
  required(handle) = 0;
  const Problem problem = describe_problem();
  use_context();
  *handle = add_plan({problem});
}

// The problem is only there to have been checked.
void estimate(const Problem& /*problem*/, size_t* work_size) { required(work_size) = 0; }

void get_size(cufftHandle handle, const Problem& problem, size_t* work_size) {
  plan_of(handle);
  estimate(problem, work_size);
}

void make(cufftHandle handle, const Problem& problem, size_t* work_size) {
  Plan& plan = plan_of(handle);
  require(!plan.problem, CUFFT_INVALID_PLAN, "the plan is already made");
  estimate(problem, work_size);
  use_context();
  plan.problem = problem;
}

}  // namespace

cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
  return enter([&] { create(plan, [&] { return describe(type_of(type), 1, &nx, batch); }); });
}

cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
  return enter([&] { create(plan, [&] { return single(type, {nx, ny}); }); });
}

cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
  return enter([&] { create(plan, [&] { return single(type, {nx, ny, nz}); }); });
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* n, int* inembed, int istride, int idist,
                          int* onembed, int ostride, int odist, cufftType type, int batch) {
  return enter([&] {
    create(plan, [&] {
      return describe(type_of(type), rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist});
    });
  });
}

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* workSize) {
  return enter([&] { make(plan, describe(type_of(type), 1, &nx, batch), workSize); });
}

cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* workSize) {
  return enter([&] { make(plan, single(type, {nx, ny}), workSize); });
}

cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* workSize) {
  return enter([&] { make(plan, single(type, {nx, ny, nz}), workSize); });
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist,
                              int* onembed, int ostride, int odist, cufftType type, int batch,
                              size_t* workSize) {
  return enter([&] {
    make(plan, describe(type_of(type), rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}),
         workSize);
  });
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* inembed,
                                long long istride, long long idist, long long* onembed, long long ostride,
                                long long odist, cufftType type, long long batch, size_t* workSize) {
  return enter([&] {
    make(plan, describe(type_of(type), rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}),
         workSize);
  });
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inembed,
                                long long istride, long long idist, cudaDataType inputtype,
                                long long* onembed, long long ostride, long long odist,
                                cudaDataType outputtype, long long batch, size_t* workSize,
                                cudaDataType executiontype) {
  return enter([&] {
    const Type type = type_of(inputtype, outputtype, executiontype);
    make(plan, describe(type, rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}),
         workSize);
  });
}

cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t* workSize) {
  return enter([&] { estimate(describe(type_of(type), 1, &nx, batch), workSize); });
}

cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t* workSize) {
  return enter([&] { estimate(single(type, {nx, ny}), workSize); });
}

cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t* workSize) {
  return enter([&] { estimate(single(type, {nx, ny, nz}), workSize); });
}

cufftResult cufftEstimateMany(int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                              int ostride, int odist, cufftType type, int batch, size_t* workSize) {
  return enter([&] {
    estimate(describe(type_of(type), rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}),
             workSize);
  });
}

cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* workSize) {
  return enter([&] { get_size(plan, describe(type_of(type), 1, &nx, batch), workSize); });
}

cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* workSize) {
  return enter([&] { get_size(plan, single(type, {nx, ny}), workSize); });
}

cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* workSize) {
  return enter([&] { get_size(plan, single(type, {nx, ny, nz}), workSize); });
}

cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist,
                             int* onembed, int ostride, int odist, cufftType type, int batch,
                             size_t* workSize) {
  return enter([&] {
    get_size(plan,
             describe(type_of(type), rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}),
             workSize);
  });
}

cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* n, long long* inembed,
                               long long istride, long long idist, long long* onembed, long long ostride,
                               long long odist, cufftType type, long long batch, size_t* workSize) {
  return enter([&] {
    get_size(plan,
             describe(type_of(type), rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}),
             workSize);
  });
}

cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long* n, long long* inembed,
                               long long istride, long long idist, cudaDataType inputtype, long long* onembed,
                               long long ostride, long long odist, cudaDataType outputtype, long long batch,
                               size_t* workSize, cudaDataType executiontype) {
  return enter([&] {
    const Type type = type_of(inputtype, outputtype, executiontype);
    get_size(plan, describe(type, rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}),
             workSize);
  });
}

cufftResult cufftGetSize(cufftHandle plan, size_t* workSize) {
  return enter([&] { estimate(problem_of(plan_of(plan)), workSize); });
}
