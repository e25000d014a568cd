// A call that the driver would refuse is refused by itself, with the driver's code.
#include <thread>

#include "driver_layer/queue/tests/rig.hpp"

using namespace rig;

namespace {

// Makes the call while there is a backlog, and then past the layer.
void compare(Tally& tally, const std::function<CUresult(PFN_cuLaunchKernel_v4000)>& call) {
  hold(tally);
  release_soon();
  const CUresult ours = call(cu.LaunchKernel);
  std::cout << (ours != CUDA_SUCCESS && ours == call(cuLaunchKernel) ? "same " : "differs ");
}

}  // namespace

TEST_CASE("a bad launch of a kernel that is known") {
  const std::string output = output_of([] {
    Tally tally;
    unsigned amount = 0;
    void* arguments[] = {&tally.word, &amount};
    struct Bad {
      unsigned grid_x, grid_y, block, shared_bytes;
      void** arguments;
    };
    for (const Bad& it :
         {Bad{0, 1, 1, 0, arguments}, Bad{1, 65536, 1, 0, arguments}, Bad{1U << 31, 1, 1, 0, arguments},
          Bad{1, 1, 1025, 0, arguments}, Bad{1, 1, 1, 1 << 20, arguments}, Bad{1, 1, 1, 0, nullptr}}) {
      compare(tally, [&](auto launch) {
        return launch(tally.kernel, it.grid_x, it.grid_y, 1, it.block, 1, 1, it.shared_bytes, nullptr,
                      it.arguments, nullptr);
      });
    }
    std::cout << tally.verdict();
  });
  CHECK(output == "same same same same same same right ");
}

TEST_CASE("a grid that its clusters do not divide is the driver's to judge") {
  const std::string output = output_of([] {
    Tally tally;
    const Tally clustered;
    in_clusters_of_two = clustered.kernel;
    MUST(clustered.launch(1, 2));
    hold(tally);
    show_queued([&] { return clustered.launch(1, 4); });
    release_soon();
    show_queued([&] { return clustered.launch(1, 3); });
  });
  CHECK(output == "queued direct ");
}

TEST_CASE("a launch that a new attribute has made bad, while a limit that stays or rises waits for nothing") {
  const std::string output = output_of([] {
    Tally tally;
    unsigned amount = 0;
    void* arguments[] = {&tally.word, &amount};
    const auto launch = [&] {
      return cu.LaunchKernel(tally.kernel, 1, 1, 1, 1, 1, 1, 60'000, nullptr, arguments, nullptr);
    };
    const auto allow = [&](int bytes) {
      MUST(cu.FuncSetAttribute(tally.kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
    };
    allow(60'000);
    MUST(launch());
    hold(tally);
    allow(60'000);
    allow(70'000);
    show_queued(launch);
    release_soon();
    allow(50'000);
    hold(tally);
    release_soon();
    show(launch());

    allow(60'000);
    hold(tally);
    show_queued(launch);  // It is still known.
    release();
  });
  CHECK(output == "queued CUDA_ERROR_INVALID_VALUE queued ");
}

TEST_CASE("a call on what has been unloaded, freed or destroyed") {
  const std::string output = output_of([] {
    Tally tally;
    const Tally gone;
    CUmodule module = nullptr;
    CUevent event = nullptr;
    MUST(cuFuncGetModule(&module, gone.kernel));
    MUST(cu.EventCreate(&event, 0));
    const std::pair<std::function<CUresult()>, std::function<CUresult()>> uses_and_ends[] = {
        {[&] { return gone.launch(1); }, [&] { return OPENCUDART_FIND(cu, ModuleUnload, 2000)(module); }},
        {[&] { return cu.MemsetD8Async(gone.word, 0, 4, nullptr); }, [&] { return cu.MemFree(gone.word); }},
        {[&] { return cu.EventRecord(event, nullptr); }, [&] { return cu.EventDestroy(event); }}};
    for (const auto& [use, end] : uses_and_ends) {
      MUST(use());
      hold(tally);
      show_queued(use);
      release_soon();
      MUST(end());
      hold(tally);
      release_soon();
      std::cout << (use() != CUDA_SUCCESS ? "refused " : "accepted ");
    }
    std::cout << tally.verdict();
  });
  CHECK(output == "queued refused queued refused queued refused right ");
}

TEST_CASE("a reset waits for the backlog, and then its kernels are gone") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    for (unsigned amount = 0; amount < 200; ++amount) tally.step(amount);
    release_soon();
    MUST(cu.DevicePrimaryCtxReset(0));
    fresh::start();
    int accepted = 0;
    for (int turn = 0; turn < 10; ++turn) accepted += tally.launch(1) == CUDA_SUCCESS ? 1 : 0;
    std::cout << accepted << ' ' << executable_graphs;
  });
  CHECK(output == "0 0");
}

TEST_CASE("once the program has seen a fault, its launches fail") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    tally.word = 8;
    for (int turn = 0; turn < 3; ++turn) MUST(tally.launch(1));
    release();
    const CUresult fault = cu.CtxSynchronize();
    int failed = 0;
    for (int turn = 0; turn < 10; ++turn) failed += tally.launch(1) == fault ? 1 : 0;
    show(fault);
    std::cout << failed;
  });
  CHECK(output.ends_with("CUDA_ERROR_ILLEGAL_ADDRESS 10"));
}

TEST_CASE("an error that only the submitter has met is not lost") {
  const std::string output = output_of([] {
    Tally tally;
    hold(tally);
    launch_failure = CUDA_ERROR_OUT_OF_MEMORY;
    release();
    show(cu.CtxSynchronize());
    show(cu.CtxSynchronize());
    for (int turn = 0; turn < 5; ++turn) show_queued([&] { return tally.launch(1); });
  });
  CHECK(
      output ==
      "opencudart: a queued call failed with cudaErrorMemoryAllocation, which cuCtxSynchronize now returns\n"
      "CUDA_ERROR_OUT_OF_MEMORY CUDA_SUCCESS direct direct direct direct direct ");
}
