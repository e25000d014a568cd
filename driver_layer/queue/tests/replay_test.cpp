// A backlog of kernels that have come in that order before goes out as a graph.
#include <vector>

#include "driver_layer/queue/replay.hpp"
#include "driver_layer/queue/tests/rig.hpp"

using namespace rig;
using opencudart::queue::Replay;

TEST_CASE("a graph gets each launch's own arguments and grid") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    for (unsigned amount = 0; amount < 10 * Replay::longest_run; ++amount)
      tally.step(amount % 7, 1 + amount % 3);
    release();
    std::cout << tally.verdict() << statistics().replayed / Replay::longest_run;
  });
  CHECK(output == "right 9");
}

TEST_CASE("arguments that come in one buffer") {
  const std::string output = output_of([] {
    Tally tally;
    struct {
      CUdeviceptr word;
      unsigned amount;
    } buffer{tally.word};
    size_t size = 12;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    const auto step = [&] {
      tally.note(++buffer.amount);
      MUST(cu.LaunchKernel(tally.kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    };
    step();
    hold(tally);
    for (size_t turn = 0; turn < 3 * Replay::longest_run + 3; ++turn) step();
    release();
    std::cout << tally.verdict() << statistics().replayed / Replay::longest_run;
  });
  CHECK(output == "right 2");
}

TEST_CASE("launches into two streams by turns make no chain") {
  const std::string output = output_of([] {
    Tally first{fresh::new_stream()};
    Tally second{fresh::new_stream()};
    second.step(1);
    hold(first);
    for (unsigned amount = 0; amount < 200; ++amount) (amount % 2 == 0 ? first : second).step(amount);
    release();
    std::cout << first.verdict() << second.verdict() << statistics().graphs;
  });
  CHECK(output == "right right 0");
}

TEST_CASE("a graph that is slower than its launches is given up") {
  const std::string output = output_of([] {
    Tally tally;
    graph_launch_time = 5ms;
    hold(tally);
    for (unsigned amount = 0; amount < 30 * Replay::longest_run; ++amount) tally.step(amount);
    release();
    std::cout << tally.verdict() << statistics().graph_launches << ' ' << executable_graphs;
  });
  CHECK(output == "right 12 0");
}

TEST_CASE("the graphs of ever new orders stay within their bound") {
  const std::string output = output_of([] {
    Tally one;
    Tally other;
    other.word = one.word;
    other.step(0);
    one.note(0);
    int most = 0;
    for (unsigned order = 0; order < 200; ++order) {
      hold(one);
      for (unsigned place = 0; place < 5 * Replay::longest_run; ++place) {
        const size_t bit = place % Replay::longest_run;
        MUST((bit < 8 && (order >> bit) % 2 == 0 ? one : other).launch(place));
        one.note(place);
      }
      release();
      MUST(cu.CtxSynchronize());
      most = std::max<int>(most, executable_graphs);
    }
    std::cout << one.verdict() << (most > 0) << (most * Replay::longest_run <= Replay::max_nodes);
  });
  CHECK(output == "right 11");
}
