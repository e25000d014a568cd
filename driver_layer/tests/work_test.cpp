// Streams, events, host functions and graphs.
#include <algorithm>
#include <atomic>
#include <thread>

#include "driver_layer/tests/fixture.hpp"
#include "driver_layer/tests/spy.hpp"

namespace {

// For what the driver does in its own time. The case's time limit bounds the wait.
void await(detail::Callable<bool&> poll) {
  for (bool done = false; poll(done) && !done;) std::this_thread::sleep_for(std::chrono::milliseconds{1});
}

Operation adding(const DeviceSlice<int>& data, int amount) {
  return *Operation::launch(kernel("add"), {.block = data.size()}, data, static_cast<int>(data.size()),
                            amount);
}

}  // namespace

TEST_SUITE_BEGIN("work");

TEST_CASE("an event holds one stream back until another's host function has run") {
  const int greatest = primary().priority_range()->greatest;
  const Stream first = *Stream::create(primary(), {.non_blocking = true});
  const Stream second = *Stream::create(primary(), {.priority = greatest, .non_blocking = true});
  const Event start = *Event::create(primary());
  const Event ready = *Event::create(primary());
  const auto data = *PinnedBuffer<int>::allocate(primary(), 1);
  OK(add_to(data, 0));  // Loads the kernel, which might wait for the blocked stream.
  OK(primary().synchronize());
  CHECK(*second.priority() == greatest);

  std::atomic<bool> go = false;
  OK(first.record(start));
  OK(start.synchronize());
  OK(first.call([&, value = std::make_unique<int>(40)] {
    go.wait(false);
    data[0] = *value;
  }));
  OK(first.record(ready));
  OK(second.wait(ready));
  OK(add_to(data, 2, second));
  CHECK(!*ready.is_done());
  CHECK(!*second.is_done());

  std::this_thread::sleep_for(std::chrono::milliseconds{5});
  go = true;
  go.notify_one();
  CHECK(*ready.milliseconds_since(start) >= 4);
  OK(second.synchronize());
  CHECK(data[0] == 42);
  CHECK((*ready.is_done() && *second.is_done()));
}

TEST_CASE("captured work runs at each launch and not before, across streams, with its host function") {
  const Stream stream = *Stream::create(primary());
  const Stream side = *Stream::create(primary());
  const Event event = *Event::create(primary());
  const auto buffer = counting_buffer(4);
  int calls = 0;
  const GraphExec executable = *Graph::capture(stream, [&] {
                                  CHECK(*stream.is_capturing());
                                  OK(stream.record(event));
                                  OK(side.wait(event));
                                  OK(add_to(*buffer.slice(0, 2), 10, stream));
                                  OK(add_to(*buffer.slice(2, 2), 20, side));
                                  OK(side.record(event));
                                  OK(stream.wait(event));
                                  OK(stream.call([&, step = std::make_unique<int>(1)] { calls += *step; }));
                                })->instantiate();
  CHECK(*buffer.to_vector() == counting(4));
  OK(executable.upload(stream));
  for (int round = 0; round < 3; ++round) OK(executable.launch(stream));
  CHECK(*buffer.to_vector() == Ints{30, 31, 62, 63});
  CHECK(calls == 3);
}

TEST_CASE("a capture ends however its function does") {
  const Stream stream = *Stream::create(primary());
  const auto buffer = counting_buffer(4);
  REFUSED(Graph::capture(stream, [&] { return buffer.copy_from(Ints(3), stream); }), "cannot copy 3");
  CHECK(!*stream.is_capturing());
  CHECK_THROWS_AS(*Graph::capture(stream, [] { throw std::range_error{""}; }), std::range_error);
  CHECK(!*stream.is_capturing());
  FAILS(Graph::capture(stream, [&] { CHECK(!stream.synchronize()); }), "cuStreamEndCapture",
        CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "");
  OK(add_to(buffer, 1, stream));
  CHECK(*buffer.to_vector() == counting(4, 1));
}

TEST_CASE("a captured graph keeps what it uses, allocates its own scratch, and is not spoiled by a release") {
  const Stream stream = *Stream::create(primary());
  const auto out = counting_buffer(4);
  auto input = counting_buffer(4, 50);
  auto unrelated = counting_buffer(1);
  const auto freed = SPY(table().MemFree);
  Graph graph = *Graph::capture(stream, [&] {
    const auto scratch = *DeviceBuffer<int>::allocate(stream, 4);
    OK(scratch.copy_from(input, stream));
    OK(add_to(scratch, 1, stream));
    OK(scratch.copy_to(out, stream));
    input = {};
    unrelated = {};
  });
  CHECK(freed.calls == 1);
  const auto is_free = [&](Node node) { return *graph.type_of(node) == CU_GRAPH_NODE_TYPE_MEM_FREE; };
  CHECK(std::ranges::count_if(*graph.nodes(), is_free) == 1);

  GraphExec executable = *graph.instantiate();
  graph = {};
  for (int round = 0; round < 2; ++round) OK(executable.launch(stream));
  CHECK(*out.to_vector() == counting(4, 51));
  CHECK(freed.calls == 1);
  executable = {};
  CHECK(freed.successes == 2);
}

TEST_CASE("a graph built by hand runs each kind of node in its order") {
  const auto buffer = counting_buffer(4);
  const auto result = *PinnedBuffer<int>::allocate(primary(), 4);
  const Event event = *Event::create(primary());
  const Event other = *Event::create(primary());
  Ints seen;

  Graph child = *Graph::create(primary());
  OK(child.add(adding(*buffer.slice(2, 2), 20)));
  Graph graph = *Graph::create(primary());
  const Node waited = *graph.add(*Operation::wait(other));
  const Node filled = *graph.add(*Operation::fill(buffer, 1), {waited});
  const Node left = *graph.add(adding(*buffer.slice(0, 2), 10), {filled});
  const Node right = *graph.add(*Operation::run(child), {filled});
  const Node joined = *graph.add(*Operation::nothing(), {left, right});
  const Node copied = *graph.add(*Operation::copy(result, buffer));
  OK(graph.connect({joined, copied}));
  const Node called =
      *graph.add(*Operation::call([&] { seen.assign(result.begin(), result.end()); }), {copied});
  OK(graph.add(*Operation::record(event), {called}));
  CHECK(graph.nodes()->size() == 8);
  CHECK(std::ranges::count(*graph.edges(), Edge{joined, copied}) == 1);

  const GraphExec executable = *graph.clone()->instantiate();
  OK(graph.disconnect({joined, copied}));
  OK(graph.remove(left));
  CHECK(graph.edges()->size() == 5);
  const std::string dot = built_file("graph.dot");
  OK(graph.write_dot(dot));
  CHECK(contents_of(dot).starts_with("digraph"));
  std::remove(dot.c_str());

  graph = {};
  OK(executable.launch());
  OK(event.synchronize());
  CHECK(seen == Ints{11, 11, 21, 21});
  REFUSED(Operation::copy(buffer, *result.slice(0, 3)), "cannot copy 3 elements to 4");
  REFUSED(Operation::launch(kernel("add"), {}, buffer, 1), "add has 3 parameters, and was given 2");
}

TEST_CASE("an executable is changed by node or by graph, and lets go of what it no longer uses") {
  const auto buffer = counting_buffer(2);
  Graph graph = *Graph::create(primary());
  const Node node = *graph.add(adding(counting_buffer(2), 1));
  GraphExec executable = *graph.instantiate();
  const auto launched = [&] { return executable.launch().and_then([&] { return buffer.to_vector(); }); };

  const auto freed = SPY(table().MemFree);
  OK(graph.set(node, adding(buffer, 100)));
  CHECK(freed.calls == 0);
  OK(executable.set(node, adding(buffer, 10)));
  CHECK(freed.successes == 1);
  CHECK(*launched() == Ints{10, 11});
  OK(executable.update(graph));
  CHECK(*launched() == Ints{110, 111});
  OK(executable.set_enabled(node, false));
  CHECK(*launched() == Ints{110, 111});

  FAILS(executable.set(node, *Operation::call([] {})), "", CUDA_ERROR_NOT_SUPPORTED, "only by update()");
  OK(graph.add(*Operation::nothing()));
  FAILS(executable.update(graph), "cuGraphExecUpdate", CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
        "the nodes or the edges differ");
}

// Once the original has gone, a driver may give a node's address to a new one. Removing the original's node
// through the clone is a sure way to show the clone that address again.
TEST_CASE("a clone keeps what it inherited, whatever becomes of the addresses of the original's nodes") {
  Graph original = *Graph::create(primary());
  const Node node = *original.add(adding(counting_buffer(1), 1));
  Graph clone = *original.clone();

  const auto freed = SPY(table().MemFree);
  OK(clone.remove(node));
  original = {};
  REQUIRE(freed.calls == 0);
  CHECK(clone.nodes()->size() == 1);
  clone = {};
  CHECK(freed.successes == 1);
}

TEST_CASE("a conditional node loops until a kernel ends it") {
  const auto counter = counting_buffer(1);
  Graph graph = *Graph::create(primary());
  const CUgraphConditionalHandle again = *graph.add_condition(1);
  Graph::Conditional loop = *graph.add_conditional(CU_GRAPH_COND_TYPE_WHILE, again, 1);
  OK(loop.bodies.at(0).add(*Operation::launch(kernel("count_to"), {}, counter, 5, again)));
  OK(graph.add(adding(counter, 100), {loop.node}));
  const GraphExec executable = *graph.instantiate();
  OK(executable.launch());
  CHECK(*counter.to_vector() == Ints{105});
}

TEST_CASE("a user object lives until the graph and its executable have gone") {
  const auto freed = SPY(table().MemFree);
  auto object = std::make_shared<DeviceBuffer<int>>(counting_buffer(1));
  const std::weak_ptr watched = object;
  Graph graph = *Graph::create(primary());
  OK(graph.add(*Operation::nothing()));
  OK(graph.keep(std::move(object)));
  GraphExec executable = *graph.instantiate();
  graph = {};
  OK(executable.launch());
  OK(primary().synchronize());
  CHECK(!watched.expired());

  executable = {};
  await([&](bool& done) { return done = freed.calls != 0, primary().synchronize(); });
  CHECK(watched.expired());
  CHECK(freed.successes == 1);
}

TEST_SUITE_END;
