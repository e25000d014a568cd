// Launches in clusters, and by the calls from before cuLaunchKernel.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include <array>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

// Each kernel has every block add its cluster's size to one word, and the grid's width to the next.
CUfunction counting(const std::string& directives) {
  const std::string text =
      ".version 9.0\n.target sm_90\n.address_size 64\n.visible .entry count(.param .u64 words) " +
      directives +
      "{ .reg .b64 x; .reg .b32 r; ld.param.u64 x, [words]; mov.u32 r, %cluster_nctarank; red.add.u32 [x], "
      "r; "
      "mov.u32 r, %nctaid.x; st.relaxed.gpu.u32 [x+4], r; }";
  CUmodule module = nullptr;
  PREPARE(cuModuleLoadData(&module, text.c_str()));
  return function("count", module);
}

struct ClusterLaunch {
  CUfunction kernel;
  unsigned blocks;
  std::array<unsigned, 3> cluster;
  bool has_attribute = true;
  unsigned threads = 1;

  template <typename Use>
  auto with_config(const Use& use) const {
    CUlaunchAttribute size{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    size.value.clusterDim = {cluster[0], cluster[1], cluster[2]};
    return use(CUlaunchConfig{blocks, 1, 1, threads, 1, 1, 0, nullptr, &size, has_attribute ? 1U : 0U});
  }
};

// The result of the launch, and what the kernel counted.
std::string launch(const ClusterLaunch& it) {
  CUdeviceptr words = zeroed(8);
  void* arguments[] = {&words};
  const CUresult result = it.with_config(
      [&](const CUlaunchConfig& config) { return cuLaunchKernelEx(&config, it.kernel, arguments, nullptr); });
  return compat::words(result, word_at(words), word_at(words + 4));
}

std::string occupancy(const ClusterLaunch& it) {
  return it.with_config([&](const CUlaunchConfig& config) {
    int size = -1;
    int count = -1;
    const CUresult for_size = cuOccupancyMaxPotentialClusterSize(&size, it.kernel, &config);
    const CUresult for_count = cuOccupancyMaxActiveClusters(&count, it.kernel, &config);
    return compat::words(for_size, size, for_count, std::min(count, 1));
  });
}

std::string attributes(CUfunction kernel) {
  std::string all;
  for (int which = CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET;
       which <= CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE; ++which) {
    int value = -1;
    PREPARE(cuFuncGetAttribute(&value, static_cast<CUfunction_attribute>(which), kernel));
    all += compat::text(value) + ' ';
  }
  return all;
}

void observe_shapes(const std::string& name, CUfunction kernel) {
  compat::record(name + ": attributes", attributes(kernel));
  for (const ClusterLaunch& it : std::initializer_list<ClusterLaunch>{{kernel, 48, {}, false},
                                                                      {kernel, 3, {}, false},
                                                                      {kernel, 48, {0, 0, 0}},
                                                                      {kernel, 48, {2, 0, 0}},
                                                                      {kernel, 48, {1, 1, 1}},
                                                                      {kernel, 48, {2, 1, 1}},
                                                                      {kernel, 47, {2, 1, 1}},
                                                                      {kernel, 48, {1, 2, 1}},
                                                                      {kernel, 48, {3, 1, 1}},
                                                                      {kernel, 48, {8, 1, 1}},
                                                                      {kernel, 48, {16, 1, 1}},
                                                                      {kernel, 48, {24, 1, 1}},
                                                                      {kernel, 48, {2, 1, 1}, true, 2000}}) {
    const std::string label =
        compat::words(name + ':', it.blocks, "blocks of", it.threads, "in",
                      it.has_attribute ? compat::words(it.cluster[0], it.cluster[1], it.cluster[2]) : "none");
    compat::record(label + ", launch", launch(it));
    compat::record(label + ", occupancy", occupancy(it));
  }
}

}  // namespace

COMPAT_CASE("launch/a cluster's shape comes from the launch, the function or the PTX") {
  start();
  for (const char* directives : {"", ".reqnctapercluster 2", ".explicitcluster", ".maxclusterrank 2",
                                 ".reqntid 1 .reqnctapercluster 2 .blocksareclusters"})
    observe_shapes(compat::words("with", compat::text(directives)), counting(directives));

  CUfunction kernel = counting("");
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
  observe_shapes("not portable", kernel);
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 3));
  OBSERVE(launch({kernel, 48, {}, false}));
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 1));
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 1));
  observe_shapes("required by attributes", kernel);
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, -1));
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, 1));
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, 2));
  OBSERVE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, 3));
  OBSERVE(cuFuncSetAttribute(counting(".reqnctapercluster 2"), CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 2));
  OBSERVE(cuFuncSetAttribute(counting(".reqnctapercluster 2"), CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 4));
}

COMPAT_CASE("launch/a function keeps the shape and the arguments that the oldest calls give it") {
  start();
  CUfunction add = function("add");
  CUdeviceptr word = zeroed();
  OBSERVE(cuParamSetv(add, 0, &word, sizeof word));
  OBSERVE(cuParamSeti(add, 8, 1));
  OBSERVE(cuParamSetSize(add, 12));
  OBSERVE(cuLaunch(add));
  OBSERVE(word_at(word));
  OBSERVE(cuFuncSetBlockShape(add, 2, 3, 1));
  OBSERVE(cuLaunchGrid(add, 5, 2));
  OBSERVE(word_at(word));
  OBSERVE(cuParamSetf(add, 8, 1e-43F));
  OBSERVE(cuFuncSetSharedSize(add, 1024));
  OBSERVE(cuLaunchGridAsync(add, 1, 1, new_stream()));
  OBSERVE(word_at(word));
  OBSERVE(cuLaunchGrid(add, 0, 1));
  OBSERVE(cuLaunchGrid(add, 1, 70000));
  OBSERVE(cuLaunchGrid(add, -1, 1));
  OBSERVE(cuLaunch(nullptr));
  OBSERVE(cuFuncSetBlockShape(add, 0, 1, 1));
  OBSERVE(cuFuncSetBlockShape(add, 2000, 1, 1));
  OBSERVE(cuFuncSetBlockShape(add, 64, 64, 1));
  OBSERVE(cuFuncSetBlockShape(nullptr, 1, 1, 1));
  PREPARE(cuFuncSetBlockShape(add, 1, 1, 1));
  OBSERVE(cuFuncSetSharedSize(add, 1 << 20));
  OBSERVE(cuLaunch(add));
  PREPARE(cuFuncSetSharedSize(add, 0));
  OBSERVE(cuParamSeti(add, 100, 1));
  OBSERVE(cuParamSeti(add, 1 << 20, 1));
  OBSERVE(cuParamSetv(add, 0, nullptr, 0));
  OBSERVE(cuParamSetSize(add, 1 << 20));
  OBSERVE(cuParamSetSize(add, 16));
  OBSERVE(cuLaunch(add));
  OBSERVE(cuParamSetSize(add, 8));
  OBSERVE(cuLaunch(add));
  OBSERVE(cuCtxSynchronize());
}
