// Execution contexts, the resources that green ones are made of, and the ids of graphs.
#include <cstring>

#include "compat_tests/cases/runtime/cuda13_1/green_context.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"

using namespace compat;

namespace {

std::string state() { return words("active", primary_is_active(), "bound", current_context() != nullptr); }

cudaStream_t stream_in(cudaExecutionContext_t context) {
  cudaStream_t stream = nullptr;
  PREPARE(cudaExecutionCtxStreamCreate(&stream, context, cudaStreamNonBlocking, 0));
  return stream;
}

unsigned long long id_of(cudaExecutionContext_t context) {
  unsigned long long id = 0;
  OBSERVE(cudaExecutionCtxGetId(context, &id));
  return id;
}

CUcontext context_of(cudaStream_t stream) {
  CUcontext context = nullptr;
  PREPARE(DRIVER(cuStreamGetCtx)(stream, &context));
  return context;
}

void create_streams(cudaExecutionContext_t context) {
  for (const unsigned asked : {0, 1, 2, 3}) {
    cudaStream_t stream = nullptr;
    unsigned flags = 9;
    int priority = 9;
    const cudaError_t result = cudaExecutionCtxStreamCreate(&stream, context, asked, -1);
    if (result == cudaSuccess) {
      PREPARE(cudaStreamGetFlags(stream, &flags));
      PREPARE(cudaStreamGetPriority(stream, &priority));
    }
    observe(words("stream with flags", asked), words(result, flags, priority));
  }
}

// An event that `first` records holds back what `second` is then given.
void order_work(cudaExecutionContext_t first, cudaExecutionContext_t second) {
  int* values = device_ints();
  cudaStream_t early = stream_in(first);
  cudaStream_t late = stream_in(second);
  cudaEvent_t event = an_event();
  for (cudaStream_t stream : {early, late}) kernels::launch_add(values, 1, 0, stream);  // Loads the kernel.
  OBSERVE(cudaGetLastError());
  PREPARE(cudaDeviceSynchronize());

  StreamBlocker blocker{early};
  OBSERVE(cudaMemsetAsync(values, 0, 8, early));
  OBSERVE(cudaExecutionCtxRecordEvent(first, event));
  OBSERVE(cudaEventQuery(event));
  OBSERVE(cudaExecutionCtxWaitEvent(second, event));
  kernels::launch_add(values, 3, 5, late);
  OBSERVE(cudaStreamQuery(late));
  blocker.open();
  OBSERVE(cudaExecutionCtxSynchronize(second));
  OBSERVE(cudaStreamQuery(late));
  OBSERVE(contents(values, 4));
}

// Adds a node of each type that names a context, and runs them. `expected` is that context to the driver.
void run_nodes_in(cudaExecutionContext_t context, CUcontext expected) {
  int* values = device_ints();
  cudaGraph_t graph = a_graph();
  cudaGraphNode_t last = nullptr;
  const auto add = [&](cudaGraphNodeParams* params) {
    return cudaGraphAddNode(&last, graph, kept(last), nullptr, last != nullptr ? 1 : 0, params);
  };
  cudaGraphNodeParams* set = node_of_type(cudaGraphNodeTypeMemset);
  set->memset = {values, 0, 5, sizeof(int), 2, 1, context};
  OBSERVE(add(set));
  cudaGraphNodeParams* copy = node_of_type(cudaGraphNodeTypeMemcpy);
  copy->memcpy = {.ctx = context, .copyParams = copying(values + 4, values, 4)};
  OBSERVE(add(copy));
  cudaGraphNodeParams* kernel = node_of_type(cudaGraphNodeTypeKernel);
  kernel->kernel.func = kernels::add;
  kernel->kernel.gridDim = 1;
  kernel->kernel.blockDim = 3;
  kernel->kernel.kernelParams = adding(values, 0, 10).kernelParams;
  kernel->kernel.ctx = context;
  OBSERVE(add(kernel));
  CUDA_KERNEL_NODE_PARAMS drivers{};
  cudaKernelNodeParams runtimes{};
  OBSERVE(static_cast<int>(DRIVER(cuGraphKernelNodeGetParams)(last, &drivers)));
  OBSERVE(drivers.ctx == expected);
  OBSERVE(cudaGraphKernelNodeGetParams(last, &runtimes));
  OBSERVE(runtimes.func == kernels::add);

  cudaGraphNodeParams* choice = node_of_type(cudaGraphNodeTypeConditional);
  choice->conditional = {.type = cudaGraphCondTypeIf, .size = 1, .ctx = context};
  OBSERVE(cudaGraphConditionalHandleCreate_v2(&choice->conditional.handle, graph, context, 1,
                                              cudaGraphCondAssignDefault));
  OBSERVE(add(choice));
  if (cudaGraph_t* body = choice->conditional.phGraph_out)
    OBSERVE(cudaGraphAddNode(&last, *body, nullptr, nullptr, 0, kernel));
  OBSERVE(cudaGraphLaunch(instantiated(graph), nullptr));
  OBSERVE(contents(values, 5));
}

}  // namespace

COMPAT_CASE("execution-context/a device's own is its primary context, whatever is current") {
  cudaExecutionContext_t context = nullptr;
  int device = -5;
  OBSERVE(cudaDeviceGetExecutionCtx(&context, 0));
  OBSERVE(state());
  OBSERVE(cudaDeviceGetExecutionCtx(kept<cudaExecutionContext_t>(), 99));
  OBSERVE(cudaExecutionCtxGetDevice(&device, context));
  OBSERVE(device);
  cudaStream_t stream = stream_in(context);
  OBSERVE(state());

  PREPARE(cudaSetDevice(0));
  CUcontext primary = current_context();
  unsigned long long id = 0;
  PREPARE(DRIVER(cuCtxGetId)(primary, &id));
  OBSERVE(context == the_devices_context());
  OBSERVE(static_cast<void*>(context) == primary);
  OBSERVE(id_of(context) == id);
  OBSERVE(context_of(stream) == primary);
  create_streams(context);
  order_work(context, context);
  run_nodes_in(context, primary);

  CUcontext own = a_context();
  OBSERVE(context_of(stream_in(context)) == primary);
  OBSERVE(cudaExecutionCtxSynchronize(context));
  OBSERVE(current_context() == own);
}

COMPAT_CASE("execution-context/a device's own after a reset") {
  cudaExecutionContext_t context = the_devices_context();
  PREPARE(cudaSetDevice(0));
  const unsigned long long id = id_of(context);
  PREPARE(cudaDeviceReset());
  OBSERVE(cudaExecutionCtxGetDevice(kept<int>(), context));
  OBSERVE(cudaExecutionCtxGetId(context, kept<unsigned long long>()));
  OBSERVE(cudaExecutionCtxSynchronize(context));
  OBSERVE(state());
  OBSERVE(cudaExecutionCtxStreamCreate(kept<cudaStream_t>(), context, 0, 0));
  OBSERVE(state());
  OBSERVE(context == the_devices_context());
  OBSERVE(state());
  OBSERVE(id_of(context) == id);
}

COMPAT_CASE("execution-context/a device's multiprocessors are counted and split", NEEDS_GPU) {
  cudaDevResource all;
  std::memset(&all, 0x55, sizeof all);
  int count = 0;
  OBSERVE(cudaDeviceGetDevResource(0, &all, cudaDevResourceTypeSm));
  OBSERVE(state());
  PREPARE(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  OBSERVE(words(all.type, std::cmp_equal(all.sm.smCount, count), all.sm.flags, all.nextResource == nullptr));
  OBSERVE(all.sm.minSmPartitionSize > 0 && all.sm.minSmPartitionSize <= all.sm.smCount);

  std::array<cudaDevResource, 2> groups{};
  cudaDevResource rest{};
  unsigned made = 0;
  OBSERVE(cudaDevSmResourceSplitByCount(nullptr, &made, &all, nullptr, 0, 8));
  OBSERVE(made >= 2);
  OBSERVE(cudaDevSmResourceSplitByCount(groups.data(), &(made = 2), &all, &rest, 0, 8));
  OBSERVE(words(made, groups[1].sm.smCount, groups[1].nextResource == nullptr));
  OBSERVE(groups[0].sm.smCount + groups[1].sm.smCount + rest.sm.smCount == all.sm.smCount);
  OBSERVE(cudaDevSmResourceSplitByCount(nullptr, &made, groups.data(), nullptr, 0, 8));
  OBSERVE(cudaDevResourceGenerateDesc(kept<cudaDevResourceDesc_t>(), groups.data(), 2));
  cudaDevSmResourceGroupParams wanted{16};
  groups = {};
  OBSERVE(cudaDevSmResourceSplit(groups.data(), 1, &all, &rest, 0, &wanted));
  OBSERVE(groups[0].sm.smCount);
  OBSERVE(state());

  for (const auto type : {cudaDevResourceTypeInvalid, cudaDevResourceTypeSm,
                          cudaDevResourceTypeWorkqueueConfig, cudaDevResourceTypeWorkqueue}) {
    observe(words("device's", type), cudaDeviceGetDevResource(0, &rest, type));
    observe(words("context's", type), cudaExecutionCtxGetDevResource(the_devices_context(), &rest, type));
    observe(words("stream's", type), cudaStreamGetDevResource(a_stream(), &rest, type));
  }
  OBSERVE(cudaExecutionCtxGetDevResource(the_devices_context(), &rest, cudaDevResourceTypeSm));
  OBSERVE(rest.sm.smCount == all.sm.smCount);
}

COMPAT_CASE("execution-context/a green context runs work on its share of the device", NEEDS_GPU) {
  cudaExecutionContext_t context = nullptr;
  cudaDevResource share{};
  int device = -5;
  OBSERVE(cudaGreenCtxCreate(&context, a_descriptor(), 0, 0));
  OBSERVE(state());
  OBSERVE(cudaExecutionCtxGetDevice(&device, context));
  OBSERVE(device);
  OBSERVE(cudaExecutionCtxGetDevResource(context, &share, cudaDevResourceTypeSm));
  OBSERVE(share.sm.smCount);
  cudaStream_t stream = stream_in(context);
  OBSERVE(state());
  OBSERVE(cudaStreamGetDevResource(stream, &(share = {}), cudaDevResourceTypeSm));
  OBSERVE(share.sm.smCount);

  CUgreenCtx green = nullptr;
  CUcontext converted = nullptr;
  std::array<unsigned long long, 2> ids{};
  PREPARE(DRIVER(cuStreamGetGreenCtx)(stream, &green));
  PREPARE(DRIVER(cuCtxFromGreenCtx)(&converted, green));
  PREPARE(DRIVER(cuGreenCtxGetId)(green, &ids[0]));
  PREPARE(DRIVER(cuCtxGetId)(converted, &ids[1]));
  OBSERVE(words(static_cast<void*>(context) == green, static_cast<void*>(context) == converted));
  const unsigned long long id = id_of(context);
  OBSERVE(words(id == ids[0], id == ids[1]));
  OBSERVE(id_of(the_devices_context()) == id);

  create_streams(context);
  order_work(context, a_green_context());
  order_work(the_devices_context(), context);
  run_nodes_in(context, converted);
  OBSERVE(current_context() == converted);
}

COMPAT_CASE("execution-context/a green context's stream takes large copies, pool memory and events",
            NEEDS_GPU) {
  constexpr size_t count = 4 << 20;
  constexpr size_t bytes = count * sizeof(int);
  PREPARE(cudaSetDevice(0));
  cudaStream_t stream = stream_in(a_green_context());
  const int* from = pageable_ints(count, 7);
  int* back = pageable_ints(count);
  void* memory = nullptr;
  OBSERVE(cudaMallocAsync(&memory, bytes, stream));
  OBSERVE(cudaMemcpyAsync(memory, from, bytes, cudaMemcpyHostToDevice, stream));
  OBSERVE(cudaEventRecord(an_event(), stream));
  OBSERVE(cudaMemcpyAsync(back, memory, bytes, cudaMemcpyDeviceToHost, stream));
  OBSERVE(cudaFreeAsync(memory, stream));
  OBSERVE(cudaStreamSynchronize(stream));
  OBSERVE(std::equal(from, from + count, back));
}

COMPAT_CASE("execution-context/a green context holds the primary context while it lives", NEEDS_GPU) {
  cudaExecutionContext_t context = a_green_context();
  OBSERVE(cudaExecutionCtxSynchronize(context));
  OBSERVE(state());
  OBSERVE(cudaExecutionCtxDestroy(context));
  OBSERVE(state());
}

COMPAT_CASE("graph/graphs and nodes have ids, where the driver gives them") {
  const SampleGraph it;
  cudaGraph_t graph = nullptr;
  std::array<unsigned, 3> ids{};
  unsigned long long for_tools = 0;
  OBSERVE(cudaGraphNodeGetContainingGraph(it.kernel, &graph));
  OBSERVE(graph == it.graph);
  OBSERVE(cudaGraphGetId(it.graph, &ids[0]));
  OBSERVE(cudaGraphExecGetId(instantiated(it.graph), &ids[1]));
  OBSERVE(ids[0] != ids[1]);
  OBSERVE(cudaGraphNodeGetLocalId(it.kernel, &ids[2]));
  OBSERVE(ids[2]);
  OBSERVE(cudaGraphNodeGetToolsId(it.kernel, &for_tools));
  OBSERVE(for_tools != 0);
}
