// Actions on streams and events, and launches.
#include "compat_tests/cases/runtime/random/actions.hpp"

namespace compat::program {
namespace {

cudaError_t chevrons(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  kernels::launch_nothing(grid, block, shared, stream);
  return cudaPeekAtLastError();
}

void launch_with_attributes(Step& step, const Launch& it) {
  cudaLaunchAttribute attribute{
      .id = step.usually(
          {cudaLaunchAttributePriority, cudaLaunchAttributeCooperative, cudaLaunchAttributeIgnore},
          {cudaLaunchAttributeSynchronizationPolicy})};
  attribute.val.priority = step.pick({0, 1, -1});
  const auto stream = step.stream();
  const cudaLaunchConfig_t config{it.grid, it.block, it.shared, stream, &attribute, step.pick({0U, 1U})};
  const std::string shown = words(it.grid, "by", it.block, it.shared, stream.name, "with", config.numAttrs,
                                  attribute.id, attribute.val.priority);
  CALL(cudaLaunchKernelExC, In{config, shown}, it.func, it.arguments);
}

void launch(Step& step) {
  const Launch it = step.launch();
  if (step.one_in(2)) {
    CALL(cudaLaunchKernel, it.func, it.grid, it.block, it.arguments, it.shared, step.stream());
  } else if (step.one_in(2)) {
    launch_with_attributes(step, it);
  } else if (step.one_in(2) &&
             it.grid.x * it.grid.y <= 2) {  // How many blocks fit at once is the device's affair.
    CALL(cudaLaunchCooperativeKernel, it.func, it.grid, it.block, it.arguments, it.shared, step.stream());
  } else {
    CALL(chevrons, it.grid, it.block, it.shared, step.stream());
  }
  it.written.note_contents();
}

void call_the_host(Step& step) {
  const cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t, void* calls) { count_call(calls); };
  if (step.one_in(4)) {
    CALL(cudaStreamAddCallback, step.stream(), callback, &world.host_calls, step.usually({0U}, {1U}));
  } else {
    CALL(cudaLaunchHostFunc, step.stream(), step.usually<cudaHostFn_t>({count_call}, {nullptr}),
         &world.host_calls);
  }
  note(text(world.host_calls));
}

void record_event(Step& step) {
  if (step.one_in(3)) {
    CALL(cudaEventRecordWithFlags, step.event(), step.stream(), step.usually({0U, 1U}, {2U}));
  } else {
    CALL(cudaEventRecord, step.event(), step.stream());
  }
}

// In a capture, this takes another stream in and then joins it again.
void fork_and_join(Step& step) {
  const auto event = step.event();
  const auto first = step.stream();
  const auto second = named(world.streams[step.slot(world.streams)].handle);
  if (!CALL(cudaEventRecord, event, first) || !CALL(cudaStreamWaitEvent, second, event, 0)) return;
  CALL(chevrons, dim3{}, dim3{}, 0, second);
  if (CALL(cudaEventRecord, event, second)) CALL(cudaStreamWaitEvent, first, event, 0);
}

void ask_about_capture(Step& step) {
  if (step.one_in(2)) {
    CALL(cudaStreamIsCapturing, step.stream(), Out<cudaStreamCaptureStatus>{});
  } else {
    CALL(cudaStreamGetCaptureInfo, step.stream(), Out<cudaStreamCaptureStatus>{},
         UnrecordedOut<unsigned long long>{}, Out<cudaGraph_t>{}, nullptr, nullptr, Out<size_t>{});
  }
}

}  // namespace

void replace_stream(Step& step) {
  const size_t index = step.slot(world.streams, false);
  auto& slot = world.streams[index];
  const auto old = named(slot.handle);
  if (std::ranges::count(step.captures(), old.value) != 0) return;
  if (!vacate(slot, [&](cudaStream_t) { return CALL(cudaStreamDestroy, old); })) return;
  const Out<cudaStream_t> made;
  const unsigned flags = step.usually({0U, 1U, 1U}, {2U});
  if (step.one_in(4)   ? CALL(cudaStreamCreate, made)
      : step.one_in(2) ? CALL(cudaStreamCreateWithFlags, made, flags)
                       : CALL(cudaStreamCreateWithPriority, made, flags, step.pick({0, -1, 1})))
    slot.handle = *made;
}

void replace_event(Step& step) {
  const size_t index = step.slot(world.events, false);
  auto& slot = world.events[index];
  if (!vacate(slot,
              [&](cudaEvent_t old) { return CALL(cudaEventDestroy, Named{old, "event" + text(index)}); }))
    return;
  const Out<cudaEvent_t> made;
  if (step.one_in(2) ? CALL(cudaEventCreate, made)
                     : CALL(cudaEventCreateWithFlags, made, step.usually({0U, 1U, 2U, 3U}, {4U, 64U})))
    slot.handle = *made;
}

const Actions work_actions{
    launch,
    launch,
    launch,
    launch,
    call_the_host,
    record_event,
    fork_and_join,
    ask_about_capture,
    [](Step& s) { CALL(cudaStreamWaitEvent, s.stream(), s.event(), s.usually({0U, 0U, 1U}, {2U})); },
};

}  // namespace compat::program
