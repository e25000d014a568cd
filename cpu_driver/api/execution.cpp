// The manual's Execution Control and Occupancy.
#include <algorithm>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/modules/clusters.hpp"
#include "cpu_driver/modules/occupancy.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

FunctionPtr usable(FunctionPtr function) {
  require_usable(*function->context);
  return function;
}

// Lets a captured launch start early, by giving its edges from other kernels the programmatic type.
void make_frontier_programmatic(Dependencies& frontier) {
  for (size_t i = 0; i < frontier.nodes.size(); ++i) {
    if (lookup<Node>(frontier.nodes[i])->type() != CU_GRAPH_NODE_TYPE_KERNEL) continue;
    frontier.edges[i] = {CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  }
}

// An event that a GPU fires part way through a kernel. Here it fires at the end, which is always allowed.
struct EarlyEvent {
  EventPtr event;
  CUgraphEdgeData edge;
};

std::vector<EarlyEvent> early_events_of(const LaunchAttributes& attributes) {
  std::vector<EarlyEvent> events;
  if (const auto* value = attributes.find(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT)) {
    events.push_back({lookup<Event>(value->programmaticEvent.event),
                      {CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC}});
  }
  if (const auto* value = attributes.find(CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)) {
    events.push_back(
        {lookup<Event>(value->launchCompletionEvent.event), {CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER}});
  }
  return events;
}

LaunchAttributes attributes_of(const CUlaunchConfig& config) {
  LaunchAttributes attributes;
  for (const CUlaunchAttribute& attribute : required(config.attrs, config.numAttrs))
    attributes.set(LaunchAttributes::Holder::launch, attribute.id, attribute.value);
  return attributes;
}

KernelCall call_with(FunctionPtr function, const CUlaunchConfig& config, LaunchAttributes attributes) {
  return {std::move(function),
          {config.gridDimX, config.gridDimY, config.gridDimZ},
          {config.blockDimX, config.blockDimY, config.blockDimZ},
          config.sharedMemBytes,
          std::move(attributes)};
}

KernelCall call_for_occupancy(CUfunction function, const CUlaunchConfig& config) {
  FunctionPtr found = usable(function_or_kernel(function));  // Its error comes before an attribute's.
  return call_with(std::move(found), config, attributes_of(config));
}

KernelCall call_in(const Stream& stream, CUfunction function, const CUlaunchConfig& config,
                   LaunchAttributes attributes) {
  KernelCall call = call_with(function_or_kernel(function, stream.context), config, std::move(attributes));
  require(call.function->context == stream.context, CUDA_ERROR_INVALID_HANDLE,
          "the function and the stream are in different contexts");
  check_shape(call, !stream.capture);
  return call;
}

void launch_in(const StreamPtr& stream, KernelCall call) {
  const std::vector<EarlyEvent> events = early_events_of(call.attributes);

  if (stream->capture) {
    call.attributes.inherit(stream->attributes);
    const auto* early = call.attributes.find(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
    if (early != nullptr && early->programmaticStreamSerializationAllowed != 0)
      make_frontier_programmatic(stream->frontier);
  }
  flush_kernel_output(*stream->context);
  issue(*stream, std::move(call));
  for (const auto& [event, edge] : events) {
    record_event(*event, *stream);
    if (event->capture) event->frontier.edges = {edge};
  }
  if (!stream->capture && launches_block()) finish_work_of(*stream->context);
}

void launch(const CUlaunchConfig& config, CUfunction function, void** arguments, void** extra) {
  wait_for_room(config.hStream);
  const StreamPtr stream = stream_for_work(config.hStream);
  // Bad attributes and bad arguments leave a capture sound.
  LaunchAttributes attributes = attributes_of(config);
  KernelCall call = spoil_capture_if_refused(
      *stream, [&] { return call_in(*stream, function, config, std::move(attributes)); });
  call.parameters = pack_parameters(call.function->code.signature(), arguments, extra, !stream->capture);
  spoil_capture_if_refused(*stream, [&] { launch_in(stream, std::move(call)); });
}

FunctionPtr function_for_occupancy(CUfunction handle, unsigned flags) {
  require_flags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  return usable(function_or_kernel(handle));
}

}  // namespace

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return enter([&] { required(value) = usable(lookup<Function>(function))->attribute(attribute); });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  return enter([&] {
    const FunctionPtr function = usable(lookup<Function>(handle));
    function->code.set_attribute(attribute, value, function->attributes);
  });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return enter([&] {
    usable(lookup<Function>(function));
    check_cache_config(config);
  });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
  return enter([&] {
    usable(lookup<Function>(function));
    check_bank_size(config);
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return enter([&] { required(module) = lookup_given<Function>(function)->module; });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return enter([&] { required(name) = lookup_given<Function>(function)->code.signature().name.c_str(); });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
  return enter(
      [&] { lookup_given<Function>(function)->code.describe_parameter(index, required(offset), size); });
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return enter([&] {
    required(state) = lookup<Function>(function)->loaded ? CU_FUNCTION_LOADING_STATE_LOADED
                                                         : CU_FUNCTION_LOADING_STATE_UNLOADED;
  });
}

CUresult cuFuncLoad(CUfunction handle) {
  return enter([&] {
    const FunctionPtr function = usable(lookup<Function>(handle));
    static_cast<void>(function->code.resources());
    function->loaded = true;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return enter([&] {
    launch({grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream}, function, arguments,
           extra);
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return enter([&] { launch(required(config), function, arguments, extra); });
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z,
                                   unsigned shared_bytes, CUstream stream, void** arguments) {
  return enter([&] {
    CUlaunchAttribute cooperative{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}};
    launch({grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, &cooperative, 1},
           function, arguments, nullptr);
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void* data) {
  return enter([&] {
    require(function != nullptr, "the function is null");
    issue(*stream_for_work(handle), HostCall{function, data});
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int block_threads,
                                                     size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_threads, shared_bytes,
                                                              CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction handle,
                                                              int block_threads, size_t shared_bytes,
                                                              unsigned flags) {
  return enter([&] {
    const FunctionPtr function = function_for_occupancy(handle, flags);
    require(block_threads > 0, "a block has at least one thread");
    required(blocks) = resident_blocks(*function, block_threads, shared_bytes);
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                          int block_limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared_bytes_for, shared_bytes,
                                                   block_limit, CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, CUfunction handle,
                                                   CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                                   int block_limit, unsigned flags) {
  return enter([&] {
    const FunctionPtr function = function_for_occupancy(handle, flags);
    require(block_limit >= 0, "the limit on a block's size is negative");
    required(grid) = required(block) = 0;
    const int largest =
        std::min(block_limit == 0 ? most_block_threads : block_limit, function->code.most_threads());
    for (int threads = largest; threads > 0; threads = (threads - 1) / warp_threads * warp_threads) {
      if (shared_bytes_for != nullptr) {
        const Unlocked unlocked;
        shared_bytes = shared_bytes_for(threads);
      }
      const int blocks = multiprocessors * resident_blocks(*function, threads, shared_bytes);
      if (blocks * threads > *grid * *block) std::tie(*grid, *block) = std::pair{blocks, threads};
    }
  });
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, CUfunction handle, int blocks,
                                                 int block_threads) {
  return enter([&] {
    const FunctionPtr function = function_for_occupancy(handle, CU_OCCUPANCY_DEFAULT);
    require(blocks > 0 && block_threads > 0, "there are no blocks or no threads");
    require(blocks <= resident_blocks(*function, block_threads, 0), "{} such blocks never fit", blocks);
    required(shared_bytes) = spare_shared_bytes(*function, blocks);
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* size, CUfunction function, const CUlaunchConfig* config) {
  return enter([&] { required(size) = largest_cluster(call_for_occupancy(function, required(config))); });
}

CUresult cuOccupancyMaxActiveClusters(int* count, CUfunction function, const CUlaunchConfig* config) {
  return enter([&] { required(count) = resident_clusters(call_for_occupancy(function, required(config))); });
}
