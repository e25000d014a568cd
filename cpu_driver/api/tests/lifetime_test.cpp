// Work that is still under way when its memory, its context or the process goes, and fork.
#include <sys/mman.h>

#include <atomic>
#include <cstdio>
#include <thread>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

namespace {

// Lets another thread get as far as its wait. If it is too slow, the test passes without trying the race.
void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds{50}); }

CUcontext new_context(CUdevice device) {
  CUcontext context = nullptr;
  MUST(cuCtxCreate(&context, nullptr, 0, device));
  return context;
}

std::atomic<bool> may_go_on{false};

void hold_up(CUstream stream) {
  const CUhostFn wait = [](void*) { may_go_on.wait(false); };
  MUST(cuLaunchHostFunc(stream, wait, nullptr));
}

void let_go_on() {
  may_go_on = true;
  may_go_on.notify_all();
}

// Whether `call` returns in a child.
bool returns_after_fork(void (*call)()) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(time_limit);
    call();
    std::_Exit(0);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

TEST_CASE("memory that is freed under a running kernel gives a fault and a report, not a crash") {
  const std::string output = output_of({}, [] {
    start();
    CUstream user = new_stream();
    CUdeviceptr word = 0;
    MUST(cuMemAllocAsync(&word, 1 << 20, user));
    MUST(cuMemsetD32Async(word, 0, 1, user));
    MUST(cuStreamSynchronize(user));
    MUST(launch(kernel(spin_until_set), word, user));
    pause_briefly();
    MUST(cuMemFreeAsync(word, new_stream()));
    show(cuStreamSynchronize(user));
  });
  CHECK(output.ends_with("CUDA_ERROR_ILLEGAL_ADDRESS "));
  CHECK_MESSAGE(mentions(output, "freed"), output);
}

TEST_CASE("freeing a pool's block at once spares the kernels that still use its earlier life") {
  const std::string output = output_of({}, [] {
    start();
    CUstream stream = new_stream();
    CUdeviceptr earlier = 0;
    CUdeviceptr later = 0;
    MUST(cuMemAllocAsync(&earlier, 4, stream));
    hold_up(stream);
    MUST(launch(kernel(increment), earlier, stream));
    MUST(cuMemFreeAsync(earlier, stream));
    MUST(cuMemAllocAsync(&later, 4, stream));
    MUST(cuMemFree(later));
    let_go_on();
    std::cout << (later == earlier ? "reused " : "fresh ");
    show(cuStreamSynchronize(stream));
  });
  CHECK(output == "reused CUDA_SUCCESS ");
}

TEST_CASE("a graph's memory is not lost to a free from before its last launch") {
  const std::string output = output_of({}, [] {
    start();
    CUstream stream = new_stream();
    CUdeviceptr word = 0;
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    MUST(cuMemAllocAsync(&word, 4, stream));
    MUST(cuMemsetD32Async(word, 6, 1, stream));
    MUST(cuStreamEndCapture(stream, &graph));
    MUST(cuGraphInstantiate(&executable, graph, 0));
    const auto allocate = [&] {
      MUST(cuGraphLaunch(executable, stream));
      MUST(cuStreamSynchronize(stream));
    };
    allocate();
    hold_up(new_stream());
    MUST(cuMemFree(word));
    allocate();
    let_go_on();
    MUST(cuCtxSynchronize());
    MUST(launch(kernel(increment), word));
    show_word(word);
  });
  CHECK(output == "7");
}

TEST_CASE("a new allocation has no attribute of the variable that had its address") {
  const std::string output = output_of({}, [] {
    start();
    CUmodule module = nullptr;
    CUdeviceptr variable = 0;
    unsigned synchronous = 1;
    MUST(
        cuModuleLoadData(&module, ".version 8.0\n.target sm_75\n.address_size 64\n.visible .global .u32 v;"));
    MUST(cuModuleGetGlobal(&variable, nullptr, module, "v"));
    MUST(cuPointerSetAttribute(&synchronous, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, variable));
    MUST(cuModuleUnload(module));
    for (CUdeviceptr word = zeroed_word(); word != variable; word = zeroed_word()) MUST(cuMemFree(word));
    MUST(cuPointerGetAttribute(&synchronous, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, variable));
    std::cout << synchronous;
  });
  CHECK(output == "0");
}

TEST_CASE("a texture serves the kernels that are queued, whichever context destroys it") {
  const std::string output = output_of({}, [] {
    CUcontext owner = start();
    const CUdeviceptr word = zeroed_word();
    const CUtexObject texture =
        new_texture({CU_RESOURCE_TYPE_LINEAR, {.linear = {word, CU_AD_FORMAT_UNSIGNED_INT32, 1, 4}}});
    hold_up(nullptr);
    MUST(launch(kernel("tex.1d.v4.u32.s32 {%v, %v, %v, %v}, [%p, {0}];"), texture));
    new_context(0);
    MUST(cuTexObjectDestroy(texture));
    let_go_on();
    show(cuCtxSynchronize_v2(owner));
  });
  CHECK(output == "CUDA_SUCCESS ");
}

TEST_CASE("the last kernels of a context keep their peer access while it is being destroyed") {
  const std::string output = output_of({{"OPENCUDART_CPU_DEVICES", "2"}}, [] {
    CUcontext owner = start();
    const CUdeviceptr word = zeroed_word();
    CUcontext user = new_context(1);
    MUST(cuCtxEnablePeerAccess(owner, 0));
    hold_up(nullptr);
    MUST(launch(kernel(increment), word));
    MUST(cuCtxSetCurrent(owner));
    std::thread destroyer{[&] { MUST(cuCtxDestroy(user)); }};
    pause_briefly();
    MUST(cuCtxDestroy(new_context(0)));
    let_go_on();
    destroyer.join();
    show_word(word);
  });
  CHECK(output == "1");
}

TEST_CASE("the process exits while a kernel spins and more work is queued") {
  for (const bool is_being_reset : {false, true}) {
    const std::string output = output_of({}, [&] {
      start();
      MUST(launch(kernel(spin_until_set), zeroed_word()));
      MUST(cuLaunchHostFunc(nullptr, [](void*) { std::cout << "ran"; }, nullptr));
      if (is_being_reset) std::thread{[] { cuDevicePrimaryCtxReset(0); }}.detach();
      pause_briefly();
      std::cout << "leaving";
    });
    CHECK(output == "leaving");
  }
}

TEST_CASE("no stream writes to the program's memory once its destructors run") {
  const std::string output = output_of({}, [] {
    constexpr size_t size = size_t{32} << 20;
    static void* const pages =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::atexit([] {
      mprotect(pages, size, PROT_NONE);
      pause_briefly();
      std::cout << "left";
    });
    start();
    MUST(cuMemHostRegister(pages, size, 0));
    for (int i = 0; i < 1000; ++i)
      MUST(cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(pages), 1, size, nullptr));
    pause_briefly();
  });
  CHECK(output == "left");
}

TEST_CASE("a copy that the exit cuts short does not claim success") {
  const std::string output = output_of({}, [] {
    static std::thread copier;
    std::atexit([] { copier.join(); });
    CUcontext context = start();
    const CUdeviceptr word = zeroed_word();
    MUST(launch(kernel(spin_until_set), word));
    copier = std::thread{[context, word] {
      unsigned value = 0;
      cuCtxSetCurrent(context);
      std::cout << cuMemcpyDtoH(&value, word, sizeof value);
    }};
    pause_briefly();
  });
  CHECK(output == std::to_string(CUDA_ERROR_DEINITIALIZED));
}

TEST_CASE("a child that is forked during another thread's cuInit is answered") {
  const std::string output = output_of({{"OPENCUDART_CPU_DEVICES", "many"}}, [] {
    flockfile(stderr);  // cuInit stops at its warning.
    std::thread starter{[] { MUST(cuInit(0)); }};
    pause_briefly();
    const bool answered = returns_after_fork([] { cuInit(0); });
    funlockfile(stderr);
    starter.join();
    std::cout << (answered ? "answered" : "hung");
  });
  CHECK_MESSAGE(output.ends_with("\nanswered"), output);
}

TEST_CASE("a child that is forked while another thread reads the log can read it too") {
  const std::string output = output_of({}, [] {
    constexpr auto read_log = [] {
      CUlogIterator position = 0;
      MUST(cuLogsCurrent(&position, 0));
    };
    read_log();
    const std::jthread reader{[&](const std::stop_token& stop) {
      while (!stop.stop_requested()) read_log();
    }};
    int answered = 0;
    while (answered < 40 && returns_after_fork(read_log)) ++answered;
    std::cout << answered;
  });
  CHECK(output == "40");
}
