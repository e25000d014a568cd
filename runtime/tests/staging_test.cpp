// The parts of a staged copy that need no driver.
#include <doctest/doctest.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <numeric>
#include <vector>

#include "runtime/memory/host_rows.hpp"
#include "runtime/memory/staging_budget.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

constexpr size_t copy_bytes = 8 << 20;

// The time of `count` copies, where the driver's takes 1 and a staged one 1 / speed_up.
double time_of(int count, StagingBudget& budget, double speed_up) {
  double time = 0;
  for (int copy = 0; copy < count; ++copy) {
    const bool staged = budget.admits(copy_bytes);
    if (staged) budget.record(copy_bytes, speed_up);
    time += staged ? 1 / speed_up : 1;
  }
  return time;
}

}  // namespace

TEST_CASE("a few large copies are not worth the start of staging") {
  StagingBudget budget;
  CHECK(time_of(10, budget, 4) == 10);
}

TEST_CASE("staging goes on while it pays, stops when it does not, and returns") {
  StagingBudget budget;
  CHECK(time_of(1000, budget, 4) < 270);
  for (const double speed_up : {0.9, 0.5, 0.125, 0.01}) CHECK(time_of(10'000, budget, speed_up) < 10'600);
  CHECK(time_of(10'000, budget, 4) < 4500);
}

// qemu has not, and there the driver makes such copies.
bool has_guarded_copies() {
  return syscall(SYS_process_vm_readv, getpid(), 0L, 0L, 0L, 0L, 0L) == 0 || errno != ENOSYS;
}

TEST_CASE("every method moves the rows and nothing between them") {
  constexpr size_t pitch = 100;
  constexpr size_t width = 67;
  constexpr size_t count = 600;  // More than one system call's worth.
  std::vector<unsigned char> source(pitch * count);
  std::iota(source.begin(), source.end(), 1);
  std::vector<unsigned char> expected(source.size());
  for (size_t at = 0; at < source.size(); ++at) expected[at] = at % pitch < width ? source[at] : 0;

  const auto rows_in = [&](auto& bytes) {
    return HostRows{reinterpret_cast<std::byte*>(bytes.data()), pitch, width, count};
  };
  for (const CopyMethod method : {CopyMethod::cached, CopyMethod::streamed, CopyMethod::guarded}) {
    if (method == CopyMethod::guarded && !has_guarded_copies()) continue;
    std::vector<std::byte> packed(width * count);
    std::vector<unsigned char> back(source.size());
    REQUIRE(copy_host_rows(rows_in(source), packed.data(), Direction::pack, method));
    REQUIRE(copy_host_rows(rows_in(back), packed.data(), Direction::unpack, method));
    CHECK((back == expected));
  }
}

TEST_CASE("a guarded copy reports a bad page" * doctest::skip(!has_guarded_copies())) {
  const size_t page = getpagesize();
  auto* pages =
      static_cast<std::byte*>(mmap(nullptr, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + page, page, PROT_NONE) == 0);
  std::vector<std::byte> packed(2 * page);
  CHECK(copy_host_rows({pages, page, page, 1}, packed.data(), Direction::pack, CopyMethod::guarded));
  CHECK_FALSE(copy_host_rows({pages, page, page, 2}, packed.data(), Direction::pack, CopyMethod::guarded));
  CHECK_FALSE(copy_host_rows({pages, page, page, 1}, packed.data(), Direction::unpack, CopyMethod::guarded));
  munmap(pages, 2 * page);
}
