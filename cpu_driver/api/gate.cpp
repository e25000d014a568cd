// Turns refusals and exceptions into result codes and log lines.
#include "cpu_driver/api/gate.hpp"

#include "base/binaries/load_error.hpp"
#include "cpu_driver/api/memory/spare_memory.hpp"
#include "cpu_driver/context/process.hpp"
#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/core/log.hpp"
#include "cpu_driver/streams/scheduler.hpp"

namespace opencudart::cpu {
namespace {

CUresult run_locked(Needs needs, Body body) {
  require(needs != Needs::driver || !this_thread().in_host_function, CUDA_ERROR_NOT_PERMITTED,
          "a host function may not make this call");
  const std::scoped_lock lock{state_lock()};
  disown_interrupted_job();
  const CUresult result = body.call(body.closure);
  let_own_work_run();
  return result;
}

CUresult run_and_log(Needs needs, const char* function, Body body) {
  try {
    return needs == Needs::nothing ? body.call(body.closure) : run_locked(needs, body);
  } catch (const Refusal& refusal) {
    log_error(function, refusal.reason);
    return refusal.code;
  }
}

CUresult admission(Needs needs) {
  switch (phase()) {
    case Phase::unstarted: return needs <= Needs::a_process ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
    case Phase::running: return CUDA_SUCCESS;
    case Phase::forked: return needs == Needs::nothing ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
    case Phase::exited: break;
  }
  return CUDA_ERROR_DEINITIALIZED;
}

}  // namespace

CUresult pass_gate(Needs needs, const char* function, Body body) noexcept {
  if (const CUresult verdict = admission(needs); verdict != CUDA_SUCCESS) return verdict;
  // A fault's handler has interrupted another call, whose changes may be half made.
  if (needs != Needs::nothing && StateLock::is_held_by_this_thread()) return CUDA_ERROR_NOT_PERMITTED;
  if (needs != Needs::nothing && is_out_of_memory()) return CUDA_ERROR_OUT_OF_MEMORY;
  try {
    return run_and_log(needs, function, body);
  } catch (const LoadError& error) {
    return error.code();
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception&) {
    return CUDA_ERROR_UNKNOWN;
  }
}

}  // namespace opencudart::cpu
