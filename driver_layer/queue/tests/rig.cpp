#include "driver_layer/queue/tests/rig.hpp"

#include <thread>

#include "base/threads/container_limits.hpp"
#include "driver_layer/queue/layer.hpp"

namespace rig {

opencudart::driver::Driver cu;
opencudart::driver::Driver per_thread;
std::atomic<CUresult> launch_failure = CUDA_SUCCESS;
std::atomic<std::chrono::milliseconds> graph_launch_time = 0ms;
std::atomic<int> executable_graphs = 0;
std::atomic<int> queries = 0;
std::atomic<CUfunction> in_clusters_of_two = nullptr;

namespace {

std::atomic<bool> is_closed = false;
std::atomic<bool> has_arrived = false;

constexpr const char* ptx = R"(.version 8.0
.target sm_75
.address_size 64
.entry step(.param .u64 word, .param .u32 amount) {
  .reg .b64 %p; .reg .b32 %v, %a, %g; .reg .pred %q;
  mov.u32 %v, %ctaid.x; mov.u32 %a, %tid.x; or.b32 %v, %v, %a; setp.ne.u32 %q, %v, 0; @%q ret;
  ld.param.u64 %p, [word]; ld.param.u32 %a, [amount]; mov.u32 %g, %nctaid.x;
  ld.global.u32 %v, [%p]; mad.lo.u32 %v, %v, 31, %a; add.u32 %v, %v, %g; st.global.u32 [%p], %v;
  ret;
})";

// The tests launch through cuLaunchKernel, and the queue through this.
CUresult gated_launch(const CUlaunchConfig* config, CUfunction kernel, void** arguments, void** extra) {
  for (has_arrived = true; is_closed;) std::this_thread::sleep_for(100us);
  const CUresult failure = launch_failure.exchange(CUDA_SUCCESS);
  return failure != CUDA_SUCCESS ? failure : cuLaunchKernelEx(config, kernel, arguments, extra);
}

CUresult instantiate(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  ++executable_graphs;
  return cuGraphInstantiateWithFlags(executable, graph, flags);
}

CUresult destroy(CUgraphExec executable) {
  --executable_graphs;
  return cuGraphExecDestroy(executable);
}

CUresult launch_graph(CUgraphExec executable, CUstream stream) {
  std::this_thread::sleep_for(graph_launch_time.load());
  return cuGraphLaunch(executable, stream);
}

CUresult get_attribute(int* value, CUfunction_attribute attribute, CUfunction kernel) {
  const CUresult result = cuFuncGetAttribute(value, attribute, kernel);
  if (kernel == in_clusters_of_two && attribute == CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) *value = 2;
  return result;
}

CUresult query_stream(CUstream stream) {
  ++queries;
  return cuStreamQuery(stream);
}

CUresult query_event(CUevent event) {
  ++queries;
  return cuEventQuery(event);
}

CUresult find(const char* name, void** address, int version, cuuint64_t flags,
              CUdriverProcAddressQueryResult* status) {
  const std::map<std::string, void*> own{
      {"cuLaunchKernelEx", reinterpret_cast<void*>(gated_launch)},
      {"cuGraphInstantiateWithFlags", reinterpret_cast<void*>(instantiate)},
      {"cuGraphExecDestroy", reinterpret_cast<void*>(destroy)},
      {"cuGraphLaunch", reinterpret_cast<void*>(launch_graph)},
      {"cuFuncGetAttribute", reinterpret_cast<void*>(get_attribute)},
      {"cuStreamQuery", reinterpret_cast<void*>(query_stream)},
      {"cuEventQuery", reinterpret_cast<void*>(query_event)}};
  if (!own.contains(name) || flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
    return cuGetProcAddress(name, address, version, flags, status);
  *address = own.at(name);
  return CUDA_SUCCESS;
}

}  // namespace

std::string output_of(const std::function<void()>& body, fresh::Environment environment) {
  REQUIRE_MESSAGE(opencudart::usable_cores() >= 2, "The queue needs two cores.");
  environment.emplace("OPENCUDART_FAST", "1");
  environment.emplace("CUDA_LAUNCH_BLOCKING", "0");
  return fresh::output_of(environment, [&] {
    opencudart::driver::Loaded layer;
    void* found =
        opencudart::queue::stand_before_export("cuGetProcAddress_v2", reinterpret_cast<void*>(find), find);
    fill_tables(layer, reinterpret_cast<PFN_cuGetProcAddress_v12000>(found));
    cu = layer.legacy;
    per_thread = layer.per_thread;
    fresh::start();
    body();
  });
}

opencudart::queue::Statistics statistics() {
  return opencudart::queue::statistics().value_or(opencudart::queue::Statistics{});
}

Tally::Tally(CUstream in) : word{fresh::zeroed_word()}, stream{in} {
  CUmodule module = nullptr;
  MUST(cuModuleLoadData(&module, ptx));
  MUST(cuModuleGetFunction(&kernel, module, "step"));
}

CUresult Tally::launch(unsigned amount, unsigned grid, unsigned block) const {
  CUdeviceptr address = word;
  void* arguments[] = {&address, &amount};
  const CUresult result = cu.LaunchKernel(kernel, grid, 1, 1, block, 1, 1, 0, stream, arguments, nullptr);
  address = amount = 0;  // The call must have copied them.
  return result;
}

void Tally::step(unsigned amount, unsigned grid) {
  MUST(launch(amount, grid));
  note(amount, grid);
}

const char* Tally::verdict() const {
  unsigned value = 0;
  MUST(cu.StreamSynchronize(stream));
  MUST(cu.MemcpyDtoH(&value, word, sizeof value));
  return value == expected ? "right " : "wrong ";
}

// On a busy machine the queue stands aside for a second now and then.
void hold(Tally& tally) {
  MUST(cu.StreamQuery(fresh::new_stream()));
  is_closed = true;
  has_arrived = false;
  for (const size_t before = statistics().queued;; std::this_thread::sleep_for(1ms)) {
    tally.step(7);
    if (statistics().queued != before) break;
  }
  while (!has_arrived) std::this_thread::yield();
}

void release() { is_closed = false; }

void release_soon() {
  std::thread{[] {
    std::this_thread::sleep_for(20ms);
    release();
  }}.detach();
}

void show_queued(const std::function<CUresult()>& call) {
  const size_t before = statistics().queued;
  MUST(call());
  std::cout << (statistics().queued != before ? "queued " : "direct ");
}

}  // namespace rig
