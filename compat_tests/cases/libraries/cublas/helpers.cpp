// Handles, copies, streams and the calls that the tables do not describe.
#include "compat_tests/cases/libraries/cublas/routine.hpp"
#include "compat_tests/cases/libraries/cublas/typed_memory.hpp"
#include "compat_tests/harness/children.hpp"

using namespace blas_case;
using namespace fixture;
using library::Operand;

namespace {

template <typename Value>
void observe_setting(const char* name, cublasStatus_t (*get)(cublasHandle_t, Value*),
                     cublasStatus_t (*set)(cublasHandle_t, Value), std::initializer_list<int> values) {
  cublasHandle_t handle = new_handle();
  Value value{};
  PREPARE(get(handle, &value));
  compat::observe(compat::words(name, "at first"), value);
  compat::observe(compat::words(name, "with no handle"),
                  compat::words(get(nullptr, &value), set(nullptr, value)));
  for (const int wanted : values) {
    const cublasStatus_t status = set(handle, std::bit_cast<Value>(wanted));
    PREPARE(get(handle, &value));
    compat::observe(compat::words(name, wanted), compat::words(status, value));
  }
  OBSERVE(cublasDestroy(handle));
}

template <typename T>
std::string listed(const std::vector<T>& values) {
  std::string text;
  for (const T value : values) text += fmt::format("{} ", value + 0);
  return text + "end";
}

constexpr float one = 1;
constexpr float zero = 0;

}  // namespace

COMPAT_CASE("handles/settings are kept") {
  observe_setting("pointer mode", cublasGetPointerMode, cublasSetPointerMode, {1, 2, 0});
  observe_setting("atomics mode", cublasGetAtomicsMode, cublasSetAtomicsMode, {1, 2, 0});
  observe_setting("math mode", cublasGetMathMode, cublasSetMathMode,
                  {1, 2, 3, 4, 5, 7, 8, 12, 16, 19, 32, 0});
  observe_setting("SM count", cublasGetSmCountTarget, cublasSetSmCountTarget, {2, -1, 100000, 0});
  observe_setting<cublasEmulationStrategy_t>("emulation", cublasGetEmulationStrategy,
                                             cublasSetEmulationStrategy, {2, 3, 0});
  cublasHandle_t handle = new_handle();
  CUstream stream = new_stream();
  CUstream seen = stream;
  int version = 0;
  OBSERVE(cublasGetStream(handle, &seen));
  OBSERVE(seen == nullptr);
  OBSERVE(cublasSetStream(handle, stream));
  OBSERVE(cublasGetStream(handle, &seen));
  OBSERVE(seen == stream);
  OBSERVE(cublasSetWorkspace(handle, pointer(zeroed(mib)), mib));
  OBSERVE(cublasSetWorkspace(handle, pointer(zeroed(mib) + 4), 1024));
  OBSERVE(cublasSetWorkspace(handle, nullptr, 0));
  OBSERVE(cublasGetVersion(nullptr, &version));
  OBSERVE(version / 10000);
  OBSERVE(cublasGetProperty(MAJOR_VERSION, &version));
  OBSERVE(version);
  OBSERVE(cublasGetProperty(std::bit_cast<libraryPropertyType>(3), &version));
  OBSERVE(cublasGetCudartVersion() / 1000);
  OBSERVE(cublasDestroy(nullptr));
  for (int number = 0; number < 18; ++number) {
    const auto status = static_cast<cublasStatus_t>(number);
    compat::observe(compat::words(number, cublasGetStatusName(status)), cublasGetStatusString(status));
  }
}

COMPAT_CASE("handles/null pointers") {
#define STEP(call)                                                                            \
  std::pair {                                                                                 \
    #call, +[]([[maybe_unused]] cublasHandle_t h, [[maybe_unused]] float* x) { return call; } \
  }
  const std::array steps{
      STEP(cublasGetVersion(h, nullptr)),
      STEP(cublasGetStream(h, nullptr)),
      STEP(cublasGetMathMode(h, nullptr)),
      STEP(cublasGetSmCountTarget(h, nullptr)),

      STEP(cublasSdot(h, 1, x, 1, x, 1, nullptr)),

      STEP(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, nullptr, x, 1, x, 1, &one, x + 1, 1)),
      STEP(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 0, 1, 1, nullptr, x, 1, x, 1, nullptr, x + 1, 1)),
      STEP(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &zero, nullptr, 1, nullptr, 1, &zero, x, 1)),
      STEP(cublasSgeam(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, &one, x, 2, &zero, nullptr, 2, x + 4, 2)),
      STEP(cublasSgeam(h, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &one, x, 2, &one, x + 4, 2, x, 2)),
      STEP(cublasSgeam(h, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, &one, x + 4, 2, &zero, x, 2, x, 2)),
      STEP(cublasSgeam(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, &one, x, 3, &one, x + 8, 2, x, 2))};
  compat::survive_each(
      steps.size(), [&](size_t index) { return steps[index].first; },
      [&](size_t index) {
        static cublasHandle_t handle = new_handle();
        const cublasStatus_t status = steps[index].second(handle, Operand<float>{16}.get());
        PREPARE(cuCtxSynchronize());
        return compat::text(status);
      });
}

// NVIDIA's crashes, and ours returns a status.
COMPAT_CASE("handles/a null pointer that is not checked never succeeds") {
  const std::array steps{STEP(cublasSscal(h, 1, nullptr, x, 1)),
                         STEP(cublasSgemv(h, CUBLAS_OP_N, 1, 1, nullptr, x, 1, x, 1, &one, x + 1, 1)),
                         STEP(cublasSgemvStridedBatched(nullptr, CUBLAS_OP_N, 1, 1, &one, x, 1, 1, x, 1, 1,
                                                        &one, x + 4, 1, 1, 2))};
  for (const auto& step : steps) {
    const std::string ending =
        compat::in_child([&] { std::_Exit(step.second(new_handle(), Operand<float>{16}.get())); });
    compat::observe(step.first, ending == "exits" ? "succeeds" : "does not succeed");
  }
}

COMPAT_CASE("types/products of bytes take some sizes") {
  cublasHandle_t handle = new_handle();
  const Operand<int> a{1024}, c{1024};
  const int unit = 1;
  for (int trans = 0; trans < 4; ++trans) {
    std::string line;
    // Each bit makes one of m, n, k and ldc odd.
    for (int odd = 0; odd < 16; ++odd) {
      const auto size = [&](int bit) { return 8 + (odd >> bit & 1); };
      line +=
          compat::words(cublasGemmEx(handle, static_cast<cublasOperation_t>(trans & 1),
                                     static_cast<cublasOperation_t>(trans >> 1), size(0), size(1), size(2),
                                     &unit, a.get(), CUDA_R_8I, 12, a.get(), CUDA_R_8I, 12, &unit, c.get(),
                                     CUDA_R_32I, size(3) + 4, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT),
                        "");
    }
    compat::observe(compat::words("transposed", trans), line + "end");
  }
}

COMPAT_CASE("copies/vectors and matrices keep their gaps") {
  const std::vector<int> source{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const Operand<int> device{12};
  std::vector<int> host(12);
  CUstream stream = new_stream();
  OBSERVE(cublasSetVector(3, 4, source.data(), 2, device.get(), 3));
  OBSERVE(cublasGetVector_64(4, 4, device.get(), 1, host.data(), 2));
  OBSERVE(cublasSetMatrixAsync(2, 2, 4, source.data(), 3, device.get() + 4, 4, stream));
  OBSERVE(cublasGetMatrixAsync_64(1, 2, 4, device.get() + 4, 4, &host[9], 2, stream));
  PREPARE(cuCtxSynchronize());
  OBSERVE(listed(device.read()));
  OBSERVE(listed(host));
  for (const int bad : {0, -1}) {
    OBSERVE(cublasSetVector(bad, 4, source.data(), 1, device.get(), 1));
    OBSERVE(cublasSetVector(1, bad, source.data(), 1, device.get(), 1));
    OBSERVE(cublasGetVector(1, 4, device.get(), bad, host.data(), 1));
    OBSERVE(cublasSetMatrix(bad, 1, 4, source.data(), 1, device.get(), 1));
    OBSERVE(cublasGetMatrix(1, 1, 4, device.get(), 1, host.data(), bad));
  }
  OBSERVE(cublasSetMatrix(3, 2, 4, source.data(), 2, device.get(), 3));
}

COMPAT_CASE("streams/a capture keeps host scalars and reads device scalars late") {
  cublasHandle_t handle = new_handle();
  CUstream stream = new_stream();
  const Operand<float> a{std::vector<float>{1, 2, 3, 4}};
  const Operand<float> c{4};
  const Operand<float> dot{1};
  float alpha = 2;
  CUgraph graph = nullptr;
  PREPARE(cublasSetStream(handle, stream));
  PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  OBSERVE(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, &alpha, a.get(), CUDA_R_32F, 2, a.get(),
                       CUDA_R_32F, 2, &one, c.get(), CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  PREPARE(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  OBSERVE(cublasSdot(handle, 2, a.get(), 1, a.get(), 1, dot.get()));
  OBSERVE(cublasSscal(handle, 4, dot.get(), c.get(), 1));
  PREPARE(cuStreamEndCapture(stream, &graph));
  alpha = 100;
  CUgraphExec exec = instantiate(graph);
  for (int replay = 0; replay < 3; ++replay) {
    PREPARE(cuStreamSynchronize(stream));
    OBSERVE(listed(c.read()));
    PREPARE(cuGraphLaunch(exec, stream));
  }
}

COMPAT_CASE("results/groups have their own shapes and scalars") {
  cublasHandle_t handle = new_handle();
  corpus::Random random{"groups"};
  Operands operands;
  int64_t lists[3];
  for (int64_t& list : lists) {
    std::vector<double> matrices(3);
    for (double& matrix : matrices)
      matrix = static_cast<double>(operands.add("M", 's', whole_values('s', 32, random)));
    list = operands.add("list", 'l', matrices);
  }
  const cublasOperation_t trans[] = {CUBLAS_OP_N, CUBLAS_OP_T};
  const int m[] = {2, 4}, n[] = {3, 1}, k[] = {4, 2}, ld[] = {4, 8}, sizes[] = {2, 1}, bad[] = {1, -1};
  const float alpha[] = {1, 2}, beta[] = {-1, 0};
  const auto run = [&](const int* rows, int groups, const int* counts) {
    operands.upload();
    const Muted muted;
    const cublasStatus_t status = cublasSgemmGroupedBatched(
        handle, trans, trans, rows, n, k, alpha, pointer<float*>(lists[0]), ld, pointer<float*>(lists[1]), ld,
        beta, pointer<float*>(lists[2]), ld, groups, counts);
    return compat::words(status, operands.changes());
  };
  OBSERVE(run(m, 2, sizes));
  OBSERVE(run(m, 0, sizes));
  OBSERVE(run(m, -1, sizes));
  OBSERVE(run(bad, 2, sizes));
  OBSERVE(run(m, 2, bad));
  OBSERVE(cublasGemmGroupedBatchedEx(handle, trans, trans, m, n, k, alpha, pointer<void*>(lists[0]),
                                     CUDA_R_32F, ld, pointer<void*>(lists[1]), CUDA_R_32F, ld, beta,
                                     pointer<void*>(lists[2]), CUDA_R_32F, ld, 2, sizes, CUBLAS_COMPUTE_32F));
  OBSERVE(operands.changes());
}

COMPAT_CASE("results/singular matrices and missing pivots") {
  cublasHandle_t handle = new_handle();
  for (const std::vector<float>& values : {std::vector<float>{1, 2, 2, 4}, {0, 0, 1, 2}, {1, 2, 4, 4}}) {
    const Operand<float> a{values}, unpivoted{values}, inverse{4};
    const Operand<float*> list{std::vector{a.get(), inverse.get(), unpivoted.get()}};
    const Operand<int> pivots{2}, infos{4};
    OBSERVE(cublasSmatinvBatched(handle, 2, list.get(), 2, list.get() + 1, 2, infos.get(), 1));
    OBSERVE(cublasSgetrfBatched(handle, 2, list.get(), 2, pivots.get(), infos.get() + 1, 1));
    OBSERVE(
        cublasSgetriBatched(handle, 2, list.get(), 2, pivots.get(), list.get() + 1, 2, infos.get() + 2, 1));
    OBSERVE(cublasSgetrfBatched(handle, 2, list.get() + 2, 2, nullptr, infos.get() + 3, 1));
    OBSERVE(listed(a.read()));
    OBSERVE(listed(unpivoted.read()));
    OBSERVE(listed(pivots.read()));
    OBSERVE(listed(infos.read()));
    int info = 9;
    OBSERVE(
        cublasSgetrsBatched(handle, CUBLAS_OP_N, 2, 1, list.get(), 1, nullptr, list.get() + 1, 2, &info, 1));
    OBSERVE(info);
    OBSERVE(cublasSgeqrfBatched(handle, 2, -1, list.get(), 2, list.get() + 1, &info, 1));
    OBSERVE(info);
    OBSERVE(cublasSgelsBatched(handle, CUBLAS_OP_N, 2, 2, -1, list.get(), 2, list.get() + 1, 2, &info,
                               nullptr, 1));
    OBSERVE(info);
    OBSERVE(cublasSmatinvBatched(handle, 33, list.get(), 33, list.get() + 1, 33, infos.get(), 0));
  }
}
