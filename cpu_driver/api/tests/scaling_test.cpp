// A call costs the same beside many objects as beside few. The cost is counted in instructions, by single
// steps.
#include <sys/ptrace.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

namespace {

using Call = std::function<void()>;
// Makes `count` objects, and returns the call to count. That must work `rounds` times.
using Fixture = std::function<Call(int count)>;

constexpr int rounds = 3;  // The cheapest counts: now and then a table grows or is tidied.

// A debugger or a sandbox can rule it out.
bool can_trace() {
  const pid_t child = fork();
  if (child == 0) std::_Exit(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0 ? 0 : 1);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

// The signal that next stops the child, or 0 if it ends.
int resume(pid_t child, __ptrace_request how) {
  int status = 0;
  ptrace(how, child, nullptr, nullptr);
  waitpid(child, &status, 0);
  return WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
}

// Counts no further than `enough`.
long instructions_of(const Fixture& fixture, int count, long enough = LONG_MAX) {
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    start();
    const Call call = fixture(count);
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    raise(SIGUSR1);
    for (int round = 0; round < rounds; ++round) {
      call();
      raise(SIGUSR1);
    }
    std::_Exit(0);
  }
  int status = 0;
  REQUIRE((waitpid(child, &status, 0) == child && WIFSTOPPED(status)));
  long fewest = enough;
  for (int round = 0; round < rounds; ++round) {
    long steps = 0;
    int stop = SIGTRAP;
    for (; stop == SIGTRAP; ++steps) stop = resume(child, steps < fewest ? PTRACE_SINGLESTEP : PTRACE_CONT);
    REQUIRE(stop == SIGUSR1);
    fewest = std::min(fewest, steps);
  }
  resume(child, PTRACE_CONT);
  return fewest;
}

void check_cost_is_flat(const Fixture& fixture) {
  const long most = 2 * instructions_of(fixture, 20);
  CHECK(instructions_of(fixture, 5000, most) < most);
}

// Nothing that follows in the stream ever runs, so no other thread competes for the driver's lock.
CUstream held_up(CUstream stream) {
  MUST(cuLaunchHostFunc(stream, [](void*) { pause(); }, nullptr));
  return stream;
}

std::vector<CUstream> new_streams(int count, unsigned flags = CU_STREAM_DEFAULT) {
  std::vector<CUstream> streams(count);
  for (CUstream& stream : streams) MUST(cuStreamCreate(&stream, flags));
  return streams;
}

CUevent recorded_event(CUstream stream) {
  CUevent event = nullptr;
  MUST(cuEventCreate(&event, 0));
  MUST(cuEventRecord(event, stream));
  return event;
}

void make_busy_streams(int count) {
  CUevent never = recorded_event(held_up(new_stream()));
  for (CUstream stream : new_streams(count)) MUST(cuStreamWaitEvent(stream, never, 0));
}

CUmemoryPool new_pool() {
  const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool = nullptr;
  MUST(cuMemPoolCreate(&pool, &properties));
  return pool;
}

// A hub, with edges from each of `count` sources and to each of `count` sinks.
struct Star {
  explicit Star(int count) : sources(count), sinks(count) {
    MUST(cuGraphCreate(&graph, 0));
    for (CUgraphNode& source : sources) MUST(cuGraphAddEmptyNode(&source, graph, nullptr, 0));
    MUST(cuGraphAddEmptyNode(&hub, graph, sources.data(), count));
    for (CUgraphNode& sink : sinks) MUST(cuGraphAddEmptyNode(&sink, graph, &hub, 1));
  }

  CUgraph graph = nullptr;
  CUgraphNode hub = nullptr;
  std::vector<CUgraphNode> sources;
  std::vector<CUgraphNode> sinks;
};

}  // namespace

TEST_SUITE_BEGIN("scaling" * doctest::skip(!can_trace()));

TEST_CASE("making a stream and launching in the legacy one cost no more beside many busy streams") {
  check_cost_is_flat([](int count) -> Call {
    make_busy_streams(count);
    return [nothing = kernel("")] {
      MUST(cuStreamDestroy(new_stream()));
      MUST(launch(nothing, 0));
      cuStreamQuery(nullptr);
    };
  });
}

TEST_CASE("a free and a wait for the context cost no more beside many streams") {
  check_cost_is_flat([](int count) -> Call {
    new_streams(count);
    return [] {
      CUdeviceptr block = 0;
      MUST(cuMemAlloc(&block, 4));
      MUST(cuMemFree(block));
      MUST(cuCtxSynchronize());
    };
  });
}

TEST_CASE("an event for the whole context costs no more beside many busy streams") {
  check_cost_is_flat([](int count) -> Call {
    make_busy_streams(count);
    return [context = start(), event = recorded_event(nullptr)] { MUST(cuCtxRecordEvent(context, event)); };
  });
}

TEST_CASE("a wait costs no more beside many pools") {
  check_cost_is_flat([](int count) -> Call {
    for (int i = 0; i < count; ++i) new_pool();
    return [] { MUST(cuStreamSynchronize(nullptr)); };
  });
}

TEST_CASE("an allocation in stream order costs no more beside many pending frees") {
  check_cost_is_flat([](int count) -> Call {
    CUstream stream = held_up(new_stream());
    std::vector<CUdeviceptr> blocks(count);
    for (CUdeviceptr& block : blocks) MUST(cuMemAllocAsync(&block, 4, stream));
    for (const CUdeviceptr block : blocks) MUST(cuMemFreeAsync(block, stream));
    return [stream] {
      CUdeviceptr block = 0;
      MUST(cuMemAllocAsync(&block, 4096, stream));
    };
  });
}

TEST_CASE("a pool's access list costs no more to change beside another pool's many blocks") {
  check_cost_is_flat([](int count) -> Call {
    CUdeviceptr block = 0;
    for (int i = 0; i < count; ++i) MUST(cuMemAllocAsync(&block, 4, nullptr));
    return [pool = new_pool()] { MUST(cuMemPoolSetAccess(pool, nullptr, 0)); };
  });
}

TEST_CASE("a capture and the calls that it may forbid cost no more beside many open captures") {
  check_cost_is_flat([](int count) -> Call {
    for (CUstream stream : new_streams(count, CU_STREAM_NON_BLOCKING))
      MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    return [stream = new_stream()] {
      MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
      MUST(cuStreamEndCapture(stream, nullptr));
      MUST(cuStreamQuery(nullptr));
    };
  });
}

TEST_CASE("joining a stream to a capture costs no more after many others") {
  check_cost_is_flat([](int count) -> Call {
    CUstream origin = new_stream();
    const CUdeviceptr word = zeroed_word();
    MUST(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
    const Call fork_and_join = [=, fork = recorded_event(origin)] {
      CUstream side = new_stream();
      MUST(cuStreamWaitEvent(side, fork, 0));
      MUST(cuMemsetD32Async(word, 0, 1, side));
      MUST(cuStreamWaitEvent(origin, recorded_event(side), 0));
    };
    for (int i = 0; i < count; ++i) fork_and_join();
    return fork_and_join;
  });
}

TEST_CASE("a capture into a graph costs no more when the graph is large") {
  check_cost_is_flat([](int count) -> Call {
    return [star = Star{count}, stream = new_stream(), word = zeroed_word()] {
      MUST(cuStreamBeginCaptureToGraph(stream, star.graph, &star.hub, nullptr, 1,
                                       CU_STREAM_CAPTURE_MODE_GLOBAL));
      MUST(cuMemsetD32Async(word, 0, 1, stream));
      MUST(cuStreamEndCapture(stream, nullptr));
    };
  });
}

TEST_CASE("destroying a node costs no more in a large graph") {
  check_cost_is_flat([](int count) -> Call {
    return [star = Star{count}, next = count / 2]() mutable {
      MUST(cuGraphDestroyNode(star.sources[next]));
      MUST(cuGraphDestroyNode(star.sinks[next++]));
    };
  });
}

TEST_CASE("removing and adding an edge cost no more at a node with many") {
  check_cost_is_flat([](int count) -> Call {
    return [star = Star{count}] {
      MUST(cuGraphRemoveDependencies(star.graph, &star.sources.back(), &star.hub, nullptr, 1));
      MUST(cuGraphAddDependencies(star.graph, &star.sources.back(), &star.hub, nullptr, 1));
    };
  });
}

TEST_CASE("counting a graph's parts and finding a node in its clone cost no more when it is large") {
  check_cost_is_flat([](int count) -> Call {
    const Star star{count};
    CUgraph clone = nullptr;
    MUST(cuGraphClone(&clone, star.graph));
    return [=] {
      size_t parts = 0;
      CUgraphNode twin = nullptr;
      MUST(cuGraphGetNodes(star.graph, nullptr, &parts));
      MUST(cuGraphGetRootNodes(star.graph, nullptr, &parts));
      MUST(cuGraphGetEdges(star.graph, nullptr, nullptr, nullptr, &parts));
      MUST(cuGraphNodeGetDependencies(star.hub, nullptr, nullptr, &parts));
      MUST(cuGraphNodeFindInClone(&twin, star.sinks.back(), clone));
    };
  });
}

TEST_SUITE_END();
