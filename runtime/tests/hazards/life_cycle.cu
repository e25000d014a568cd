// Calls the runtime at the awkward moments of a process's life. The scenario is named by SCENARIO in the
// environment, which even a static constructor can read. Status 0 means that it survived, with every answer
// as expected.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "runtime/tests/hazards/bare_work.hpp"
#include "runtime/tests/hazards/work.cuh"

namespace {

const char* folder = nullptr;  // Of the plugins.

bool scene_is(const std::string& name) { return std::getenv("SCENARIO") == name; }

void work(size_t count = 32) { expect(add_on_device(1, count) == cudaSuccess, "the work to succeed"); }

// By now the driver may have ended, or the program's kernels been withdrawn.
void work_or_be_refused() { std::printf("late call: %s\n", cudaGetErrorName(add_on_device(2))); }

struct Early {
  Early() {
    if (!scene_is("around_main")) return;
    std::atexit(work_or_be_refused);
    work();
  }
  ~Early() {
    if (scene_is("around_main")) work_or_be_refused();
  }
} early;

void around_main() {
  struct AtThreadEnd {
    ~AtThreadEnd() { work(); }
  };
  const auto with_thread_local = [] {
    static thread_local const AtThreadEnd last;
    work(large);
  };
  std::thread{with_thread_local}.join();
  with_thread_local();
  std::atexit([] { work(); });
}

// Exits while the threads are in the middle of it.
void exit_during(void (*step)()) {
  static std::atomic<int> steps = 0;
  for (int thread = 0; thread < 2; ++thread) {
    std::thread{[step] {
      for (;; ++steps) step();
    }}.detach();
  }
  while (steps < 4) std::this_thread::yield();
}

void exit_while_polling() {
  work();
  exit_during([] {
    int device = 0;
    cudaGetDevice(&device);
    cudaGetLastError();
  });
}

void exit_while_working() {
  work();
  exit_during([] { add_on_device(1); });
}

void exit_while_copying() {
  work();
  exit_during([] { add_on_device(1, large); });
}

template <size_t count>
void exit_on_the_bare_driver() {
  expect(bare::work(count), "the work to succeed");
  exit_during([] { bare::work(count); });
}

class Busy {
 public:
  Busy(int count, const std::function<void()>& step) {
    for (int index = 0; index < count; ++index) {
      threads_.emplace_back([this, step] {
        while (!done_) step();
      });
    }
  }
  ~Busy() {
    done_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  std::atomic<bool> done_ = false;
  std::vector<std::thread> threads_;
};

void in_child(void (*step)()) {
  if (fork() == 0) {
    alarm(20);
    step();
    std::_Exit(0);
  }
  int status = 0;
  wait(&status);
  expect(status == 0, "the child to end well");
}

void forks() {
  in_child([] { work(large); });
  work(large);
  const Busy copying{1, [] { work(large); }};
  const Busy launching{2, [] { work(); }};
  for (int round = 0; round < 50; ++round) {
    in_child(
        [] { expect(add_on_device(1, large) == cudaErrorInitializationError, "a child to be refused"); });
  }
}

struct Plugin {
  explicit Plugin(const char* name)
      : handle{dlopen((std::string{folder} + '/' + name).c_str(), RTLD_NOW | RTLD_LOCAL)} {
    expect(handle != nullptr, "the plugin to load");
  }
  ~Plugin() { dlclose(handle); }

  void add(int amount, size_t count = 32) const {
    const auto function = reinterpret_cast<int (*)(int, size_t)>(dlsym(handle, "plugin_add"));
    expect(function(amount, count) == cudaSuccess, "the plugin's work to succeed");
  }

  void* handle;
};

// The first round races the process's first call, and each new thread makes a first call of its own.
void plugin_rounds() {
  const Busy launching{1, [] { work(); }};
  const Busy starting{1, [] { std::thread{[] { work(); }}.join(); }};
  for (int round = 0; round < 1000; ++round) Plugin{"libhazard_plugin.so"}.add(round);
}

// The plugin is a second copy of the runtime, with workers of its own.
void two_copies() {
  for (int round = 0; round < 5; ++round) {
    const Plugin plugin{"libhazard_static_plugin.so"};
    plugin.add(round, large);
    work(large);
    expect(cudaDeviceReset() == cudaSuccess, "a reset");
    plugin.add(round, large);
  }
  work(large);
}

}  // namespace

int main(int argc, char** argv) {
#define NAMED(function) {#function, function}
  const std::map<std::string, void (*)()> scenarios{
      NAMED(around_main),
      NAMED(exit_while_polling),
      NAMED(exit_while_working),
      NAMED(exit_while_copying),
      NAMED(forks),
      NAMED(plugin_rounds),
      NAMED(two_copies),
      {"exit_while_working_bare", exit_on_the_bare_driver<32>},
      {"exit_while_copying_bare", exit_on_the_bare_driver<large>}};
  const auto scenario = scenarios.find(std::getenv("SCENARIO"));
  expect(argc == 2 && scenario != scenarios.end(), "a SCENARIO, and the plugins' folder");
  folder = argv[1];
  scenario->second();
}
