// The code that differs between processors.
#include <doctest/doctest.h>
#include <sys/mman.h>

#include <csetjmp>
#include <set>
#include <thread>

#include "base/arch/any_call.hpp"
#include "base/arch/fault_context.hpp"
#include "base/arch/linked_code.hpp"
#include "base/arch/processor.hpp"
#include "base/arch/redirection.hpp"
#include "base/arch/wide_atomics.hpp"

namespace arch = opencudart::arch;

// It has more integers than either processor passes in registers.
using Weigh = long(long, long, long, long, long, long, long, long, long, double);

extern "C" {
long weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i, double scale) {
  return static_cast<long>(scale) * (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i);
}

[[gnu::used, gnu::tls_model("initial-exec")]] constinit thread_local uintptr_t noted = 0;
[[gnu::used, gnu::visibility("hidden")]] Weigh* weigher = weigh;
[[gnu::visibility("hidden")]] extern char numbered[];
Weigh forwarded;
void noting();
const char* detoured(const char* text, long skipped);

[[gnu::used]] arch::Detour choose(const char* /*text*/, long /*skipped*/, const void* caller) {
  noted = reinterpret_cast<uintptr_t>(caller);
  const auto skip = [](const char* text, long skipped) { return text + skipped; };
  return {reinterpret_cast<void*>(+skip), "another text"};
}
}
OPENCUDART_NUMBERED_THUNKS(numbered, 2048, noted, weigher);
OPENCUDART_FORWARDER("forwarded", weigher);
OPENCUDART_NOTING_THUNK("noting", noted);
OPENCUDART_DETOUR("detoured", choose);

namespace {

bool passes_all_arguments(void* function) {
  return reinterpret_cast<Weigh*>(function)(1, 2, 3, 4, 5, 6, 7, 8, 9, 2.0) == 570;
}

char* map_page(int protection) {
  return static_cast<char*>(mmap(nullptr, arch::page_size(), protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

[[gnu::noinline]] const char* call_detoured() { return detoured("one text", 4) + 4; }

TEST_CASE("thunks pass on every argument, and note how they were reached") {
  CHECK(passes_all_arguments(reinterpret_cast<void*>(forwarded)));
  for (const size_t number : {0, 1, 2047}) {
    CHECK(passes_all_arguments(&numbered[number * arch::numbered_thunk_size]));
    CHECK(noted == number);
  }
}

TEST_CASE("a written jump reaches its target through the thunk") {
  const arch::Redirection redirection{noting, reinterpret_cast<void*>(weigh)};
  char* page = map_page(PROT_READ | PROT_WRITE);
  char* place = page + arch::function_alignment;
  CHECK(arch::read_jump(place) == nullptr);
  arch::write_jump(place, &redirection);
  REQUIRE(mprotect(page, arch::page_size(), PROT_READ | PROT_EXEC) == 0);
  CHECK(arch::read_jump(place) == &redirection);
  CHECK(passes_all_arguments(place));
  CHECK(noted == reinterpret_cast<uintptr_t>(&redirection));
}

TEST_CASE("a detour changes the first argument alone, and is told of a caller whose call can be found") {
  CHECK(std::string_view{call_detoured()} == "text");
  const auto start = reinterpret_cast<uintptr_t>(call_detoured);
  REQUIRE(noted - start < 256);
  std::set<uintptr_t> targets;
  arch::for_each_call({reinterpret_cast<const char*>(call_detoured), noted - start},
                      [&](uint64_t offset) { targets.insert(start + offset); });
  CHECK(targets.contains(reinterpret_cast<uintptr_t>(detoured)));
}

TEST_CASE("wide atomics lose no update, and no load is torn") {
  constexpr int turns = 20000;
  constexpr __uint128_t both_halves = __uint128_t{1} << 64 | 1;
  __uint128_t shared = 0;
  auto* const as_bytes = reinterpret_cast<volatile arch::Bytes16*>(&shared);
  arch::store_release(as_bytes, arch::Bytes16{5, 5});
  const auto count = [&] {
    for (int turn = 0; turn < turns;) {
      const auto seen = std::bit_cast<__uint128_t>(arch::load_acquire(as_bytes));
      if (seen % both_halves != 0) return;
      if (arch::compare_and_swap(&shared, seen, seen + both_halves) == seen) ++turn;
    }
  };
  std::thread other{count};
  count();
  other.join();
  CHECK(arch::compare_and_swap(&shared, 0, 1) / both_halves == 5 + 2 * turns);
  CHECK(shared / both_halves == 5 + 2 * turns);
}

TEST_CASE("a fault says whether it was a write") {
  static sigjmp_buf back;
  static volatile bool writes = false;
  struct sigaction ours{};
  struct sigaction earlier{};
  ours.sa_flags = SA_SIGINFO;
  ours.sa_sigaction = [](int, siginfo_t*, void* context) {
    writes = arch::fault_in(context).writes;
    siglongjmp(back, 1);
  };
  volatile char* const page = map_page(PROT_NONE);
  sigaction(SIGSEGV, &ours, &earlier);
  if (sigsetjmp(back, 1) == 0) *page = 1;
  CHECK(writes);
  if (sigsetjmp(back, 1) == 0) writes = *page == 0;
  CHECK(!writes);
  sigaction(SIGSEGV, &earlier, nullptr);
}

}  // namespace
