// The driver gets every call in the order that the program made it.
#include <random>
#include <thread>
#include <vector>

#include "driver_layer/queue/tests/rig.hpp"

using namespace rig;

TEST_CASE("a launch that is queued returns before the driver has it") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    show_queued([&] { return tally.launch(5, 3); });
    tally.note(5, 3);
    release_soon();
    std::cout << tally.verdict() << statistics().waits.at("cuStreamSynchronize").count;
  });
  CHECK(output == "queued right 1");
}

TEST_CASE("launches and waits by turns are never queued") {
  const std::string output = output_of([] {
    Tally tally;
    for (unsigned turn = 0; turn < 100; ++turn) {
      tally.step(turn);
      tally.step(turn);
      MUST(cu.CtxSynchronize());
    }
    std::cout << tally.verdict() << statistics().queued;
  });
  CHECK(output == "right 0");
}

TEST_CASE("sets, device copies and events are queued, and keep two streams in order") {
  const std::string output = output_of([] {
    Tally first{fresh::new_stream()};
    Tally second{fresh::new_stream()};
    CUevent event = nullptr;
    MUST(cu.EventCreate(&event, 0));
    const std::vector<std::function<CUresult()>> calls{
        [&] { return cu.MemsetD8Async(first.word, 1, 4, first.stream); },
        [&] { return first.launch(2); },
        [&] { return cu.EventRecord(event, first.stream); },
        [&] { return cu.StreamWaitEvent(second.stream, event, 0); },
        [&] { return cu.MemcpyAsync(second.word, first.word, 4, second.stream); },
        [&] { return second.launch(3); }};
    for (const auto& call : calls) MUST(call());
    MUST(cu.CtxSynchronize());

    hold(first);
    for (const auto& call : calls) show_queued(call);
    release_soon();
    second.expected = 0x01010101;
    second.note(2);
    second.note(3);
    std::cout << second.verdict();
  });
  CHECK(output == "queued queued queued queued queued queued right ");
}

TEST_CASE("a copy from the host has read its source when it returns") {
  const std::string output = output_of([] {
    Tally tally;
    unsigned source = 9;
    const auto upload = [&] {
      return cu.MemcpyAsync(tally.word, reinterpret_cast<CUdeviceptr>(&source), 4, nullptr);
    };
    MUST(upload());
    hold(tally);
    release_soon();
    show_queued(upload);
    tally.expected = std::exchange(source, 0);
    std::cout << tally.verdict();
  });
  CHECK(output == "direct right ");
}

TEST_CASE("a thread's own stream is used by that thread") {
  const std::string output = output_of([] {
    Tally tally{CU_STREAM_PER_THREAD};
    unsigned amount = 1;
    void* arguments[] = {&tally.word, &amount};
    for (int turn = 0; turn < 20; ++turn) {
      tally.step(2);
      MUST(per_thread.LaunchKernel(tally.kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
      tally.note(amount);
    }
    std::cout << tally.verdict() << statistics().queued;
  });
  CHECK(output == "right 0");
}

TEST_CASE("another thread's calls come after those that it was told of") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    for (unsigned amount = 0; amount < 100; ++amount) tally.step(amount);
    release_soon();
    std::thread{[&] {
      fresh::start();
      for (unsigned amount = 0; amount < 100; ++amount) tally.step(amount);
      std::cout << tally.verdict();
    }}.join();
  });
  CHECK(output == "right ");
}

TEST_CASE("a host function runs after the launches before it") {
  const std::string output = output_of([] {
    Tally tally;
    unsigned* word = nullptr;
    MUST(cu.MemHostAlloc(reinterpret_cast<void**>(&word), 4, 0));
    *word = 0;
    tally.word = reinterpret_cast<CUdeviceptr>(word);
    hold(tally);
    release_soon();
    MUST(cu.LaunchHostFunc(nullptr, [](void* it) { *static_cast<unsigned*>(it) ^= 0x55; }, word));
    tally.expected ^= 0x55;
    std::cout << tally.verdict();
  });
  CHECK(output == "right ");
}

TEST_CASE("a capture gets the launches that are made in it, and no others") {
  const std::string output = output_of([] {
    Tally tally{fresh::new_stream()};
    hold(tally);
    tally.step(1);
    release_soon();
    MUST(cu.StreamBeginCapture(tally.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    const size_t queued = statistics().queued;
    for (int node = 0; node < 40; ++node) MUST(tally.launch(1));
    CUgraph graph = nullptr;
    size_t nodes = 0;
    MUST(cu.StreamEndCapture(tally.stream, &graph));
    MUST(cu.GraphGetNodes(graph, nullptr, &nodes));
    std::cout << nodes << ' ' << statistics().queued - queued << ' ';
    hold(tally);  // The queue is in use again.
    release();
    std::cout << tally.verdict();
  });
  CHECK(output == "40 0 right ");
}

TEST_CASE("one thread may queue for several contexts") {
  const std::string output = output_of(
      [] {
        std::array<CUcontext, 2> contexts{fresh::start()};
        Tally first;
        MUST(cu.DevicePrimaryCtxRetain(&contexts[1], 1));
        MUST(cu.CtxSetCurrent(contexts[1]));
        Tally second;
        second.step(1);
        MUST(cu.CtxSetCurrent(contexts[0]));
        hold(first);
        MUST(cu.CtxSetCurrent(contexts[1]));
        show_queued([&] { return second.launch(2); });
        second.note(2);
        MUST(cu.CtxSetCurrent(contexts[0]));
        release_soon();
        std::cout << first.verdict();
        MUST(cu.CtxSetCurrent(contexts[1]));
        std::cout << second.verdict();
      },
      {{"OPENCUDART_CPU_DEVICES", "2"}});
  CHECK(output == "queued right right ");
}

TEST_CASE("a backlog of many times the ring's size arrives whole") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    release_soon();
    for (unsigned amount = 0; amount < 40'000; ++amount) tally.step(amount);
    std::cout << tally.verdict();
  });
  CHECK(output == "right ");
}

TEST_CASE("threads that launch, wait and change things at random all get their own results") {
  const std::string output = output_of([] {
    std::array<const char*, 4> verdicts{};
    std::vector<std::jthread> threads;
    threads.reserve(verdicts.size());
    for (unsigned seed = 0; seed < verdicts.size(); ++seed) {
      threads.emplace_back([&, seed] {
        fresh::start();
        Tally tally{fresh::new_stream()};
        std::mt19937 random{seed};
        for (int burst = 0; burst < 30; ++burst) {
          for (auto left = random() % 200; left != 0; --left) tally.step(random() % 9, 1 + random() % 2);
          switch (random() % 5) {
            case 0: MUST(cu.StreamSynchronize(tally.stream)); break;
            case 1: MUST(cu.StreamDestroy(fresh::new_stream())); break;
            case 2: MUST(cu.MemFree(fresh::zeroed_word())); break;
            default: MUST(cu.MemsetD8Async(tally.word, 0, 1, tally.stream)); tally.expected &= ~0xffU;
          }
        }
        verdicts[seed] = tally.verdict();
      });
    }
    threads.clear();
    for (const char* verdict : verdicts) std::cout << verdict;
  });
  CHECK(output == "right right right right ");
}
