// Memory and events that two processes share, and what is left when one of them is killed.
#include <sys/mman.h>

#include <atomic>
#include <thread>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

namespace {

struct Mailbox {
  std::atomic<int> step;
  CUipcMemHandle memory;
  CUipcEventHandle event;

  void await(int wanted) const {
    while (step < wanted) std::this_thread::yield();
  }
};

// Both get a context. `own` also gets the other's process id.
std::string output_of_pair(const std::function<void(Mailbox&, pid_t)>& own,
                           const std::function<void(Mailbox&)>& other) {
  return output_of({}, [&] {
    auto& mailbox = *static_cast<Mailbox*>(
        mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    const pid_t peer = fork();
    alarm(time_limit);
    start();
    peer == 0 ? other(mailbox) : own(mailbox, peer);
  });
}

// Its event follows a kernel that waits for the word to be set, and one that then adds to it.
void offer_word_and_event(Mailbox& mailbox) {
  const CUdeviceptr word = zeroed_word();
  CUevent event = nullptr;
  MUST(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
  MUST(cuIpcGetMemHandle(&mailbox.memory, word));
  MUST(launch(kernel(spin_until_set), word));
  MUST(launch(kernel(increment), word));
  MUST(cuEventRecord(event, nullptr));
  MUST(cuIpcGetEventHandle(&mailbox.event, event));
  mailbox.step = 1;
  mailbox.await(2);
  MUST(cuMemFree(word));
  mailbox.step = 3;
}

std::pair<CUdeviceptr, CUevent> open_word_and_event(const Mailbox& mailbox) {
  CUdeviceptr word = 0;
  CUevent event = nullptr;
  mailbox.await(1);
  MUST(cuIpcOpenMemHandle(&word, mailbox.memory, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  MUST(cuIpcOpenEventHandle(&event, mailbox.event));
  return {word, event};
}

}  // namespace

TEST_CASE("a stream waits for another process's event, and its memory lasts until each opening is closed") {
  const auto use = [](Mailbox& mailbox, pid_t) {
    const auto [word, event] = open_word_and_event(mailbox);
    std::cout << (open_word_and_event(mailbox).first == word) << ' ';
    show(cuEventQuery(event));
    MUST(cuStreamWaitEvent(nullptr, event, 0));
    MUST(launch(kernel("ld.u32 %v, [%p]; mul.lo.u32 %v, %v, 10; st.u32 [%p], %v;"), word));
    MUST(cuStreamWriteValue32(new_stream(), word, 5, 0));
    MUST(cuCtxSynchronize());
    mailbox.step = 2;
    mailbox.await(3);
    CUdeviceptr again = 0;
    show(cuIpcOpenMemHandle(&again, mailbox.memory, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    MUST(cuIpcCloseMemHandle(word));
    show_word(word);
    MUST(cuIpcCloseMemHandle(word));
    show(cuMemsetD32(word, 0, 1));
  };
  CHECK(output_of_pair(use, offer_word_and_event) ==
        "1 CUDA_ERROR_NOT_READY CUDA_ERROR_INVALID_VALUE 60CUDA_ERROR_INVALID_VALUE ");
}

TEST_CASE("a wait for the event of a process that is killed fails, and does not hang") {
  const auto use = [](Mailbox& mailbox, pid_t peer) {
    MUST(cuStreamWaitEvent(nullptr, open_word_and_event(mailbox).second, 0));
    kill(peer, SIGKILL);
    show(cuCtxSynchronize());
  };
  CHECK(output_of_pair(use, offer_word_and_event) ==
        "opencudart: another process ended before the work that its event was recorded "
        "after\nCUDA_ERROR_LAUNCH_FAILED ");
}

TEST_CASE("physical memory that is exported as a file outlasts its first handle") {
  const std::string output = output_of({}, [] {
    constexpr size_t size = 2 << 20;
    constexpr auto as_file = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    const CUmemAllocationProp properties{
        CU_MEM_ALLOCATION_TYPE_PINNED, as_file, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    const auto mapped = [&](CUmemGenericAllocationHandle memory) {
      const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
      CUdeviceptr address = 0;
      MUST(cuMemAddressReserve(&address, size, 0, 0, 0));
      MUST(cuMemMap(address, size, 0, memory, 0));
      MUST(cuMemSetAccess(address, size, &access, 1));
      return address;
    };
    const auto handle_of = [](intptr_t file) { return reinterpret_cast<void*>(file); };
    CUmemGenericAllocationHandle memory = 0;
    int file = -1;
    start();
    MUST(cuMemCreate(&memory, size, &properties, 0));
    MUST(cuMemExportToShareableHandle(&file, memory, as_file, 0));
    const CUdeviceptr first = mapped(memory);
    MUST(cuMemRelease(memory));
    show(cuMemImportFromShareableHandle(&memory, handle_of(STDOUT_FILENO), as_file));
    MUST(cuMemImportFromShareableHandle(&memory, handle_of(file), as_file));
    close(file);
    MUST(cuMemsetD32(mapped(memory), 7, 1));
    show_word(first);
  });
  CHECK(output == "CUDA_ERROR_INVALID_VALUE 7");
}
