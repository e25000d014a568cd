// The submitter as a guest in the program's process.
#include <filesystem>
#include <fstream>
#include <thread>

#include "driver_layer/queue/tests/rig.hpp"

using namespace rig;

namespace {

bool has_submitter() {
  for (const auto& thread : std::filesystem::directory_iterator{"/proc/self/task"}) {
    if (std::string name; std::ifstream{thread.path() / "comm"} >> name && name == "cudart-queue")
      return true;
  }
  return false;
}

std::string reason_after_launches(
    const fresh::Environment& environment, const std::function<void()>& prepare = [] {}) {
  return output_of(
      [&] {
        prepare();
        Tally tally;
        for (unsigned amount = 0; amount < 100; ++amount) tally.step(amount);
        std::cout << tally.verdict() << statistics().queued << ' ' << statistics().stood_aside_since;
      },
      environment);
}

}  // namespace

TEST_CASE("a program that launches and then makes no call sees its kernel run") {
  const std::string output = output_of([] {
    Tally tally;
    unsigned* flag = nullptr;
    MUST(cu.MemHostAlloc(reinterpret_cast<void**>(&flag), 4, 0));
    *flag = 0;
    CUfunction count = fresh::kernel(fresh::increment);
    void* argument = static_cast<void*>(&flag);
    const auto launch = [&] {
      return cu.LaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr);
    };
    MUST(launch());
    hold(tally);
    show_queued(launch);
    release();
    while (std::atomic_ref{*flag} != 2) std::this_thread::yield();
  });
  CHECK(output == "queued ");
}

TEST_CASE("the submitter ends when it has no work, and another starts when there is") {
  const std::string output = output_of([] {
    Tally tally;
    for (int turn = 0; turn < 2; ++turn) {
      hold(tally);
      std::cout << has_submitter();
      release();
      while (turn == 0 && has_submitter()) std::this_thread::sleep_for(50ms);
    }
    std::cout << tally.verdict();
  });
  CHECK(output == "11right ");
}

TEST_CASE("the backlog is submitted at exit") {
  const std::string output = output_of([] {
    static Tally tally;
    std::atexit([] {
      unsigned value = 0;
      MUST(cuMemcpyDtoH(&value, tally.word, sizeof value));
      std::cout << (value == tally.expected);
    });
    hold(tally);
    for (unsigned amount = 0; amount < 100; ++amount) tally.step(amount);
    release_soon();
  });
  CHECK(output == "1");
}

TEST_CASE("a child of fork leaves the backlog to its parent") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    if (fork() == 0) {
      show(tally.launch(1));
      show(cu.CtxSynchronize());
      std::_Exit(0);
    }
    wait(nullptr);
    release();
    std::cout << tally.verdict();
  });
  CHECK(output == "CUDA_ERROR_NOT_INITIALIZED CUDA_ERROR_NOT_INITIALIZED right ");
}

TEST_CASE("the queue stands aside, and says why") {
  CHECK(reason_after_launches({{"CUDA_LAUNCH_BLOCKING", "1"}}) == "right 0 CUDA_LAUNCH_BLOCKING is set");
  CHECK(reason_after_launches({{"CUDA_INJECTION64_PATH", "tool.so"}}) == "right 0 a profiler is attached");
  const std::string first_output = reason_after_launches({}, [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
  });
  CHECK(first_output == "right 0 the process has only one core");
  const std::string second_output = reason_after_launches({{"OPENCUDART_CPU_DEVICES", "2"}}, [] {
    std::thread{[] {
      CUcontext context = nullptr;
      MUST(cu.DevicePrimaryCtxRetain(&context, 1));
      MUST(cu.CtxSetCurrent(context));
      MUST(cu.CtxSynchronize());
    }}.join();
  });
  CHECK(second_output == "right 0 several threads use several contexts");
}
