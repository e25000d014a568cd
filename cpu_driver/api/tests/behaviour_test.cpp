// What no recording from a GPU can show: this driver's own checks, messages and threads.
#include <atomic>
#include <thread>
#include <vector>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

TEST_CASE("the host faults on a device pointer, but not on a managed one") {
  const auto touch = [](CUresult (*allocate)(CUdeviceptr*)) {
    return output_of({}, [&] {
      start();
      CUdeviceptr word = 0;
      MUST(allocate(&word));
      MUST(cuMemsetD32(word, 5, 1));
      MUST(cuCtxSynchronize());
      std::cout << *reinterpret_cast<volatile unsigned*>(word);
    });
  };
  // qemu adds a line of its own before this.
  const std::string fault = "[signal " + std::to_string(SIGSEGV) + "]";
  CHECK(touch([](CUdeviceptr* word) { return cuMemAlloc(word, 4); }).ends_with(fault));
  CHECK(touch([](CUdeviceptr* word) { return cuMemAllocAsync(word, 4, nullptr); }).ends_with(fault));
  CHECK(touch([](CUdeviceptr* word) { return cuMemAllocManaged(word, 4, CU_MEM_ATTACH_GLOBAL); }) == "5");
}

TEST_CASE("a binary with no PTX is refused with the flag to add") {
  const std::string output = output_of({}, [] {
    // A fat binary whose one entry is a cubin for sm_90.
    constexpr std::uint32_t image[22] = {0xBA55ED50, 0x00100001, 72, 0, 0x01010002, 64, 8, 0, 0, 0, 0, 90};
    CUmodule module = nullptr;
    start();
    show(cuModuleLoadData(&module, image));
  });
  CHECK(output.ends_with("CUDA_ERROR_NO_BINARY_FOR_GPU "));
  CHECK_MESSAGE(mentions(output, "compute_"), output);
}

TEST_CASE("a handle that was destroyed, or is of another kind, is refused") {
  const std::string output = output_of({}, [] {
    start();
    CUstream stream = new_stream();
    CUgraph graph = nullptr;
    CUgraphNode node = nullptr;
    MUST(cuGraphCreate(&graph, 0));
    MUST(cuGraphAddEmptyNode(&node, graph, nullptr, 0));
    show(cuEventQuery(reinterpret_cast<CUevent>(stream)));
    show(cuGraphAddChildGraphNode(&node, graph, nullptr, 0, graph));
    MUST(cuStreamDestroy(stream));
    MUST(cuGraphDestroy(graph));
    new_stream();
    show(cuStreamQuery(stream));
    show(cuGraphDestroyNode(node));
  });
  CHECK(output ==
        "CUDA_ERROR_INVALID_HANDLE CUDA_ERROR_INVALID_VALUE CUDA_ERROR_INVALID_HANDLE "
        "CUDA_ERROR_INVALID_VALUE ");
}

TEST_CASE("the log says why a call failed") {
  const std::string output = output_of({{"CUDA_LOG_FILE", "stderr"}}, [] {
    start();
    CUlogIterator position = 0;
    char text[256] = {};
    size_t size = sizeof text;
    MUST(cuLogsCurrent(&position, 0));
    cuMemsetD8(zeroed_word(), 0, 5);
    MUST(cuLogsDumpToMemory(&position, text, &size, 0));
    std::cout << text;
  });
  const std::string line = output.substr(0, output.size() / 2);
  CHECK(output == line + line);
  CHECK(mentions(line, "cuMemsetD8"));
  CHECK(mentions(line, "run past the 4 bytes of device memory"));
}

TEST_CASE("a log file that cannot be opened is named") {
  const std::string output = output_of({{"CUDA_LOG_FILE", "/dev/null/log"}}, [] { cuInit(1); });
  CHECK_MESSAGE(mentions(output, "CUDA_LOG_FILE: cannot open /dev/null/log"), output);
}

TEST_CASE("a kernel that spins does not hold up the stream that releases it") {
  const std::string output = output_of({{"OPENCUDART_CPU_THREADS", "1"}}, [] {
    start();
    const CUdeviceptr word = zeroed_word();
    for (int i = 0; i < 3; ++i) MUST(launch(kernel(spin_until_set), word, new_stream()));
    MUST(launch(kernel(increment), word, new_stream()));
    show_word(word);
  });
  CHECK(output == "1");
}

TEST_CASE("a fault is first reported by a wait, however early it happened") {
  const std::string output = output_of({}, [] {
    start();
    CUdeviceptr word = 0;
    MUST(launch(kernel(increment), 16));
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    MUST(cuMemAlloc(&word, 4));
    const CUresult waited = cuCtxSynchronize();
    show(waited);
    show(cuMemAlloc(&word, 4));
  });
  CHECK(output.ends_with("CUDA_ERROR_ILLEGAL_ADDRESS CUDA_ERROR_ILLEGAL_ADDRESS "));
}

TEST_CASE("threads share a context, each with its own streams, pool memory, events and graphs") {
  const std::string output = output_of({}, [] {
    CUcontext context = start();
    CUfunction add_one = kernel(increment);
    const CUdeviceptr total = zeroed_word();
    const auto work = [&] {
      MUST(cuCtxSetCurrent(context));
      for (int round = 0; round < 100; ++round) {
        CUstream stream = new_stream();
        CUevent done = nullptr;
        CUdeviceptr scratch = 0;
        CUgraph graph = nullptr;
        CUgraphExec executable = nullptr;
        MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
        MUST(launch(add_one, total, stream));
        MUST(cuStreamEndCapture(stream, &graph));
        MUST(cuGraphInstantiate(&executable, graph, 0));
        MUST(cuGraphDestroy(graph));
        MUST(cuMemAllocAsync(&scratch, 4, stream));
        MUST(launch(add_one, scratch, stream));
        MUST(cuMemFreeAsync(scratch, stream));
        MUST(cuGraphLaunch(executable, stream));
        MUST(cuGraphExecDestroy(executable));
        MUST(cuEventCreate(&done, 0));
        MUST(cuEventRecord(done, stream));
        MUST(cuStreamDestroy(stream));
        MUST(cuStreamWaitEvent(CU_STREAM_PER_THREAD, done, 0));
        MUST(cuEventDestroy(done));
        MUST(launch(add_one, total, CU_STREAM_PER_THREAD));
      }
    };
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) thread = std::thread{work};
    for (std::thread& thread : threads) thread.join();
    show_word(total);
  });
  CHECK(output == "800");
}

TEST_CASE("a program that submits faster than the device runs is held back, and loses nothing") {
  const std::string output = output_of({}, [] {
    start();
    CUfunction add_one = kernel(increment);
    const CUdeviceptr word = zeroed_word();
    static std::atomic<int> submitted{0};
    const CUhostFn wait_until_submission_stalls = [](void*) {
      for (int before = -1; before != submitted || before < 60'000;
           std::this_thread::sleep_for(std::chrono::milliseconds{100}))
        before = submitted;
      std::cout << (submitted < 70'000 ? "held " : "not held ");
    };
    MUST(cuLaunchHostFunc(nullptr, wait_until_submission_stalls, nullptr));
    for (; submitted < 70'000; ++submitted) MUST(launch(add_one, word));
    show_word(word);
  });
  CHECK(output == "held 70000");
}
