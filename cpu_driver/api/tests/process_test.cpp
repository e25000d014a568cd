// How a process ends: by exit in a signal handler, by pthread_exit in main, and by a signal after that.
#include <pthread.h>
#include <sys/mman.h>

#include <cstring>
#include <filesystem>
#include <thread>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

#ifndef __SANITIZE_THREAD__  // It reports any call of exit in a handler, and cannot follow these forks.

namespace {

void exit_on(int signal) {
  std::signal(signal, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler)
}

// The signal goes to the calling thread, wherever that is by then.
void exit_by_signal_after(std::chrono::microseconds delay) {
  exit_on(SIGUSR1);
  std::thread{[delay, target = pthread_self()] {
    std::this_thread::sleep_for(delay);
    pthread_kill(target, SIGUSR1);
  }}.detach();
}

// Ends the process's main thread, with no unwinding through the test framework: a child's main thread is
// whichever one forked it.
void end_main_thread_after(void (*work)()) {
  std::thread{[work] {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGTERM, SIG_DFL);
      // The parent's other stacks are gone, so to a leak checker all that they held would look lost.
      std::atexit([] { std::_Exit(std::fflush(nullptr)); });
      work();
      pthread_exit(nullptr);
    }
    int status = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{time_limit / 2};
    while (waitpid(child, &status, WNOHANG) == 0) {
      if (std::chrono::steady_clock::now() > deadline) kill(child, SIGKILL);
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
    std::cout << (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exited");
  }}.join();
}

}  // namespace

TEST_CASE("a signal handler may exit at any point of a call, and exit handlers may then use the driver") {
  for (int trial = 0; trial < 60; ++trial) {
    const std::string output = output_of({}, [trial] {
      start();
      static const CUdeviceptr word = zeroed_word();
      CUfunction function = kernel(increment);
      std::atexit([] { MUST(cuMemFree(word)), std::cout << "freed"; });
      exit_by_signal_after(std::chrono::microseconds{1000 + 37 * trial});
      for (unsigned value = 0;;) {
        MUST(launch(function, word));
        MUST(trial % 2 == 0 ? cuCtxSynchronize() : cuMemcpyDtoH(&value, word, sizeof value));
      }
    });
    REQUIRE(output == "freed");
  }
}

TEST_CASE("a signal handler may exit while its thread waits for a kernel that never ends") {
  const std::string output = output_of({}, [] {
    start();
    MUST(launch(kernel(spin_until_set), zeroed_word()));
    exit_by_signal_after(std::chrono::milliseconds{20});
    cuCtxSynchronize();
    std::cout << "returned";
  });
  CHECK(output == "");
}

TEST_CASE("the handler of a fault inside a call may exit") {
  const std::string output = output_of({}, [] {
    start();
    std::atexit([] { show(cuCtxSynchronize()); });
    exit_on(SIGSEGV);
    cuDeviceGetCount(static_cast<int*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
  });
  CHECK(output == "CUDA_ERROR_NOT_PERMITTED ");
}

TEST_CASE("a call that is stuck writing to a pipe takes signals") {
  const std::string output = output_of({}, [] {
    start();
    CUgraph graph = nullptr;
    CUgraphNode node = nullptr;
    int ends[2] = {};
    MUST(cuGraphCreate(&graph, 0));
    for (int i = 0; i < 10000; ++i) MUST(cuGraphAddEmptyNode(&node, graph, nullptr, 0));
    if (pipe(ends) != 0) std::abort();
    exit_by_signal_after(std::chrono::milliseconds{100});
    std::atexit(
        [] { std::_Exit(cuCtxSynchronize()); });  // Or exit would flush the stream into the same pipe.
    cuGraphDebugDotPrint(graph, ("/dev/fd/" + std::to_string(ends[1])).c_str(), 0);
    std::cout << "returned";
  });
  CHECK(output == "");
}

TEST_CASE("after pthread_exit in main, the process ends once its queued work has") {
  const std::string output = output_of({{"OPENCUDART_CPU_THREADS", "3"}}, [] {
    end_main_thread_after([] {
      start();
      CUdeviceptr word = zeroed_word();
      void* argument = &word;
      MUST(cuLaunchKernel(kernel(increment), 64, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr));
      MUST(cuLaunchHostFunc(nullptr, [](void*) { std::cout << "ran, "; }, nullptr));
    });
  });
  CHECK(output == "ran, exited");
}

TEST_CASE("after pthread_exit in main, SIGTERM ends a process whose kernel never would") {
  const std::string output = output_of({}, [] {
    end_main_thread_after([] {
      start();
      MUST(launch(kernel(spin_until_set), zeroed_word()));
      static pthread_t main_thread = pthread_self();
      const CUhostFn terminate = [](void*) {
        pthread_join(main_thread, nullptr);
        kill(getpid(), SIGTERM);
      };
      MUST(cuLaunchHostFunc(new_stream(), terminate, nullptr));
    });
  });
  CHECK(output.ends_with("Terminated"));
}

#endif

TEST_CASE("work runs after the background threads have ended for lack of it") {
  const std::string output = output_of({{"OPENCUDART_CPU_THREADS", "3"}}, [] {
    start();
    const auto thread_count = [] {
      return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
    };
    std::thread{[] {}}.join();  // A sanitizer starts a thread of its own with the first.
    const auto threads_before = thread_count();
    CUdeviceptr word = zeroed_word();
    void* argument = &word;
    for (int round = 0; round < 2; ++round) {
      MUST(cuLaunchKernel(kernel(increment), 64, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr));
      MUST(cuCtxSynchronize());
      while (thread_count() > threads_before) std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
    show_word(word);
  });
  CHECK(output == "128");
}
