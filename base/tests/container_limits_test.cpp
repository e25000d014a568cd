// Reads limits from folders that are laid out as each kind of container shows them.
#include "base/threads/container_limits.hpp"

#include <doctest/doctest.h>
#include <sched.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

using namespace opencudart;

namespace {

class FakeRoot {
 public:
  FakeRoot() { REQUIRE(mkdtemp(root_.data()) != nullptr); }
  FakeRoot(const FakeRoot&) = delete;
  FakeRoot& operator=(const FakeRoot&) = delete;
  ~FakeRoot() { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path{root_ + path}.parent_path());
    std::ofstream{root_ + path} << text << '\n';
  }
  [[nodiscard]] ContainerLimits limits() const { return read_container_limits(root_); }

 private:
  std::string root_ = std::filesystem::temp_directory_path() / "groups-XXXXXX";
};

}  // namespace

TEST_CASE("in version 2, the tightest limits among a group and its ancestors count") {
  const FakeRoot root;
  CHECK_FALSE(root.limits().cores);
  root.write("/proc/self/cgroup", "0::/pod/job:1");
  root.write("/sys/fs/cgroup/pod/job:1/cpu.max", "max 100000");
  root.write("/sys/fs/cgroup/pod/job:1/memory.max", "max");
  root.write("/sys/fs/cgroup/other/cpu.max", "100000 100000");
  CHECK_FALSE(root.limits().cores);
  CHECK_FALSE(root.limits().memory_bytes);

  root.write("/sys/fs/cgroup/pod/cpu.max", "450000 100000");
  root.write("/sys/fs/cgroup/memory.max", "8589934592");
  CHECK(root.limits().cores == 4);
  CHECK(root.limits().memory_bytes == 8589934592);

  root.write("/sys/fs/cgroup/pod/job:1/cpu.max", "5000 10000");
  root.write("/sys/fs/cgroup/pod/job:1/memory.max", "1048576");
  CHECK(root.limits().cores == 1);
  CHECK(root.limits().memory_bytes == 1048576);
}

TEST_CASE("in version 1, each controller has a group and a mount of its own") {
  const FakeRoot root;
  root.write("/proc/self/cgroup", "5:cpuset:/elsewhere\n4:memory:/docker/a/job\n2:cpu,cpuacct:/batch\n0::/");
  root.write("/proc/self/mountinfo",
             "37 36 0:33 / /groups/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
             "40 36 0:36 /docker/a /groups/memory rw - cgroup cgroup rw,memory");
  root.write("/groups/cpu,cpuacct/batch/cpu.cfs_quota_us", "-1");
  root.write("/groups/cpu,cpuacct/batch/cpu.cfs_period_us", "100000");
  root.write("/groups/memory/job/memory.limit_in_bytes", "9223372036854771712");
  CHECK_FALSE(root.limits().cores);
  CHECK_FALSE(root.limits().memory_bytes);

  root.write("/groups/cpu,cpuacct/batch/cpu.cfs_quota_us", "300000");
  root.write("/groups/memory/job/memory.limit_in_bytes", "4096000");
  CHECK(root.limits().cores == 3);
  CHECK(root.limits().memory_bytes == 4096000);

  root.write("/groups/memory/memory.stat", "cache 12\nhierarchical_memory_limit 2048000\ntotal_cache 5");
  CHECK(root.limits().memory_bytes == 2048000);
}

TEST_CASE("the usable cores follow the calling thread's affinity") {
  std::thread{[] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(usable_cores() == 1);
  }}.join();
}
