// --sleep-on-wait.
#include <thread>

#include "driver_layer/queue/tests/rig.hpp"

using namespace rig;

namespace {

const fresh::Environment sleeping{{"OPENCUDART_SLEEP_ON_WAIT", "1"}, {"OPENCUDART_NO_QUEUE", "1"}};

}  // namespace

// It counts the questions in the later part of a long wait, of which spinning would ask some millions.
TEST_CASE("each kind of wait sleeps behind long work, and returns after it") {
  const std::string output = output_of(
      [] {
        static std::atomic<int> asked_late = 0;
        const auto long_work = [](void* /*unused*/) {
          while (queries == 0) std::this_thread::sleep_for(1ms);
          std::this_thread::sleep_for(20ms);
          const int before = queries;
          std::this_thread::sleep_for(50ms);
          asked_late = 1 + queries - before;
        };
        const CUdeviceptr word = fresh::zeroed_word();
        unsigned value = 0;
        CUevent event = nullptr;
        MUST(cu.EventCreate(&event, 0));
        const std::function<CUresult()> waits[] = {
            [&] { return cu.StreamSynchronize(nullptr); },
            [&] { return cu.EventSynchronize(event); },
            [&] { return cu.CtxSynchronize(); },
            [&] { return cu.find<CUresult (*)(CUcontext)>("cuCtxSynchronize", 13000)(nullptr); },
            [&] { return cu.MemcpyDtoH(&value, word, 4); },
            [&] { return cu.MemcpyDtoHAsync(&value, word, 4, nullptr); },
            [&] { return cu.Memcpy(reinterpret_cast<CUdeviceptr>(&value), word, 4); }};
        for (const auto& wait : waits) {
          queries = asked_late = 0;
          MUST(cu.LaunchHostFunc(nullptr, long_work, nullptr));
          MUST(cu.EventRecord(event, nullptr));
          MUST(wait());
          std::cout << (asked_late > 0 && asked_late < 10'000);
        }
      },
      sleeping);
  CHECK(output == "1111111");
}

TEST_CASE("a copy that does not wait is not made to") {
  const std::string output = output_of(
      [] {
        void* pinned = nullptr;
        MUST(cu.MemHostAlloc(&pinned, 4, 0));
        const CUdeviceptr word = fresh::zeroed_word();
        MUST(cu.MemcpyDtoHAsync(pinned, word, 4, nullptr));
        MUST(cu.Memcpy(fresh::zeroed_word(), word, 4));
        std::cout << queries;
      },
      sleeping);
  CHECK(output == "0");
}
