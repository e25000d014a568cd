// Results, devices, contexts, the device pool, and what is told to profilers and debuggers.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "driver_layer/tests/fixture.hpp"
#include "driver_layer/tests/spy.hpp"

TEST_SUITE_BEGIN("devices");

TEST_CASE("an error names the driver's call and its code, and is thrown by whatever asks for the value") {
  auto buffer = DeviceBuffer<char>::allocate(primary(), std::size_t{1} << 50);
  FAILS(buffer, "cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY,
        "cuMemAlloc: CUDA_ERROR_OUT_OF_MEMORY: 1125899906842624");
  CHECK_THROWS_AS(buffer.value(), Error);
  CHECK_THROWS_AS(*buffer, Error);
  CHECK_THROWS_AS(buffer->fill(0).value(), Error);
  CHECK_THROWS_AS(static_cast<void>(Device::at(0).error()), std::logic_error);
}

TEST_CASE("and_then carries a value on, and stops at the first error") {
  int steps = 0;
  const auto open = [&](Device device) { return ++steps, Context::primary(device); };
  const auto wait = [&](const Context& context) { return ++steps, context.synchronize(); };
  OK(Device::at(primary().device()->raw()).and_then(open).and_then(wait).and_then(Device::best));
  CHECK(steps == 2);
  FAILS(Device::at(-1).and_then(open).and_then(wait).and_then(Device::best), "", CUDA_ERROR_INVALID_DEVICE,
        "there is no device -1");
  CHECK(steps == 2);
}

CHILD_CASE("with no driver") {
  FAILS(Device::all(), "", CUDA_ERROR_NO_DEVICE, "/no/such/libcuda.so.1");
  FAILS(Library::load("ptx"), "", CUDA_ERROR_NO_DEVICE, "cannot load the driver");
  FAILS(Context{}.synchronize(), "", CUDA_ERROR_INVALID_HANDLE, "empty");
}

CHILD_CASE("with no device") {
  FAILS(Device::best(), "cuInit", CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE");
}

TEST_CASE("a program starts without a driver or a device, and is told which is lacking") {
  CHECK(run_child("with no driver", {}, "OPENCUDART_DRIVER=/no/such/libcuda.so.1") == 0);
  CHECK(run_child("with no device", {}, "CUDA_VISIBLE_DEVICES=-1") == 0);
}

TEST_CASE("devices are listed and described") {
  CHECK(*driver_version() >= 12050);
  for (int ordinal = 0; const Device device : *Device::all()) {
    CHECK(device == *Device::at(ordinal++));
    CHECK(!device.name()->empty());
    CHECK(*device.capability() >= Capability{7, 5});
    CHECK(*device.get(attribute::warp_size) == 32);
    CHECK(*device.get(attribute::shared_bytes_per_block) == 48 << 10);
    CHECK(*device.get(attribute::compute_mode) != CU_COMPUTEMODE_PROHIBITED);
    CHECK(*device.get(DeviceAttribute<bool>{CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING}));
    CHECK(std::ranges::count(device.uuid()->bytes, 0) < 16);
    CUdevice found = -1;
    table().DeviceGetByPCIBusId(&found, device.pci_bus_id()->c_str());
    CHECK(found == device.raw());
  }
  const MemoryInfo memory = *primary().memory_info();
  CHECK(memory.total_bytes == *primary().device()->total_bytes());
  CHECK(memory.free_bytes <= memory.total_bytes);
}

TEST_CASE("the best device has the highest capability and then the most multiprocessors, of those allowed") {
  SKIP_UNLESS(device_count() >= 3, "three devices");
  static const auto real = table().DeviceGetAttribute;
  static std::array<CUdevice_attribute, 3> raised{};  // For each device, the attribute that is made higher.
  auto& entry = const_cast<Driver&>(table()).DeviceGetAttribute;
  entry = [](int* value, CUdevice_attribute key, CUdevice device) {
    const CUresult result = real(value, key, device);
    if (device < 3 && key == raised[device]) *value += CU_COMPUTEMODE_PROHIBITED;
    return result;
  };
  const auto best_with = [](const decltype(raised)& changes) {
    return raised = changes, Device::best()->raw();
  };
  CHECK(best_with({}) == 0);
  CHECK(best_with({{{}, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT}}) == 1);
  CHECK(best_with(
            {{{}, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR}}) ==
        2);
  CHECK(best_with({CU_DEVICE_ATTRIBUTE_COMPUTE_MODE}) == 1);
  entry = real;
}

TEST_CASE("the topology has a link for each ordered pair") {
  const std::vector<Link> links = *topology();
  CHECK(links.size() == device_count() * (device_count() - 1));
  for (const Link& link : links) {
    int can_access = 0;
    table().DeviceCanAccessPeer(&can_access, link.from.raw(), link.to.raw());
    CHECK(link.can_access == (can_access != 0));
  }
  REFUSED(Device::at(0)->link_to(*Device::at(0)), "no link to itself");
}

TEST_CASE("a kernel reaches a peer's memory, and copies cross between devices") {
  SKIP_UNLESS(device_count() >= 2 && Device::at(0)->link_to(*Device::at(1))->can_access, "two peer devices");
  const Context peer = *Context::primary(*Device::at(1));
  const auto there = *DeviceBuffer<int>::allocate(peer, 6);
  OK(there.copy_from(counting_buffer(6)));
  OK(primary().enable_peer_access(peer));
  OK(primary().enable_peer_access(peer));
  OK(add_to(there, 10));

  const auto array = *Array<int>::allocate(peer, {3, 2});
  const auto here = counting_buffer(6);
  OK(primary().synchronize());
  OK(here.copy_from(there));
  OK(array.copy_from(*Region<int>::over(here, {3, 2})));
  CHECK(*array.to_vector() == counting(6, 10));

  const auto disabled = SPY(table().CtxDisablePeerAccess);
  OK(primary().disable_peer_access(peer));
  OK(primary().disable_peer_access(peer));
  CHECK(disabled.successes == 1);
}

TEST_CASE("a pool does every item once, in its member's context") {
  std::vector<Context> contexts{primary(), primary()};
  const DevicePool pool = device_count() > 1 ? *DevicePool::create() : *DevicePool::create(contexts);
  REQUIRE(pool.members().size() == std::max<std::size_t>(device_count(), 2));
  std::vector<Kernel> kernels;
  for (const auto& member : pool.members()) {
    kernels.push_back(*Module::load_file(member.context, built_file("kernels.fatbin"))->kernel("add"));
  }

  // No member goes on until each has a share, which shows that they work at once.
  std::atomic<std::size_t> started = 0;
  std::atomic<bool> in_own_context = true;
  Ints values = counting(1000);
  const auto add_five = [&](const DevicePool::Share& share) {
    ++started;
    while (started < pool.members().size()) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    if (*Context::current() != share.context) in_own_context = false;
    const std::span mine = std::span{values}.subspan(share.first, share.count);
    const auto buffer = *DeviceBuffer<int>::allocate(share.stream, share.count);
    buffer.copy_from(mine, share.stream).value();
    launch(kernels[share.member], {.block = 96, .stream = share.stream}, buffer,
           static_cast<int>(share.count), 5)
        .value();
    return buffer.copy_to(mine, share.stream);
  };
  OK(pool.spread(values.size(), 96, add_five));
  CHECK(values == counting(1000, 5));
  CHECK(started == 11);
  CHECK(in_own_context);
}

TEST_CASE("a pool stops at the first error, whether returned or thrown") {
  const DevicePool pool = *DevicePool::create(std::span{&primary(), 1});
  int shares = 0;
  const auto failing = [&](const DevicePool::Share& share) -> Result<> {
    ++shares;
    return share.first < 2 ? Result<>{} : Error{CUDA_ERROR_UNKNOWN, "the third"};
  };
  FAILS(pool.spread(100, 1, failing), "", CUDA_ERROR_UNKNOWN, "the third");
  CHECK(shares == 3);
  FAILS(pool.spread(9, 2, [](const auto&) { *Device::at(99); }), "", CUDA_ERROR_INVALID_DEVICE,
        "no device 99");
  CHECK_THROWS_AS(pool.spread(9, 2, [](const auto&) { throw std::range_error{""}; }).value(),
                  std::range_error);
  OK(pool.spread(0, 1, failing));
  REFUSED(pool.spread(1, 0, failing), "at least one item");
  REFUSED(DevicePool::create({}), "at least one context");
}

TEST_CASE("calls leave the current context alone, and guards nest") {
  const Context own = *Context::create(*Device::at(0));
  OK(DeviceBuffer<int>::from(own, counting(4)));
  CHECK(current_raw() == nullptr);
  FAILS(Context::current(), "", CUDA_ERROR_INVALID_CONTEXT, "no current context");
  {
    const ContextGuard outer = *own.make_current();
    {
      const ContextGuard inner = *primary().make_current();
      CHECK(*Context::current() == primary());
    }
    const auto buffer = counting_buffer(4);
    OK(add_to(buffer, 1));
    CHECK(*buffer.to_vector() == counting(4, 1));
    CHECK(pointer_info(buffer.data())->context == primary().raw());
    CHECK(*Context::current() == own);
  }
  CHECK(current_raw() == nullptr);

  const std::size_t primarys_stack = *primary().limit(CU_LIMIT_STACK_SIZE);
  OK(own.set_limit(CU_LIMIT_STACK_SIZE, primarys_stack + 512));
  CHECK(*own.limit(CU_LIMIT_STACK_SIZE) == primarys_stack + 512);
  CHECK(*primary().limit(CU_LIMIT_STACK_SIZE) == primarys_stack);
  OK(own.set_cache_preference(CU_FUNC_CACHE_PREFER_L1));
  CHECK(*own.cache_preference() == CU_FUNC_CACHE_PREFER_L1);
  OK(own.reset_persisting_cache());
}

TEST_CASE("green contexts run kernels on separate multiprocessors") {
  SKIP_UNLESS_GPU();
  const Device device = *primary().device();
  const auto parts = *Context::green(device, {.parts = 2, .multiprocessors = 8, .with_remainder = true});
  REQUIRE(parts.size() == 3);
  CHECK(*parts[0].multiprocessors() + *parts[1].multiprocessors() + *parts[2].multiprocessors() ==
        *primary().multiprocessors());
  CHECK(parts[0].raw_green() != nullptr);

  const auto marks = *DeviceBuffer<int>::allocate(primary(), 1024);
  OK(marks.fill(0));
  const Library library = *Library::load_file(built_file("kernels.fatbin"));
  const Stream stream = *Stream::create(parts[1]);
  const auto marked_by = [&](const Context& part, StreamRef queue) {
    launch(*library.in(part)->kernel("mark_multiprocessor"), {.grid = 4096, .block = 256, .stream = queue},
           marks)
        .value();
    part.synchronize().value();
    return std::ranges::count(*marks.to_vector(), 1);
  };
  const ContextGuard other = *primary().make_current();
  CHECK(marked_by(parts[0], {}) == *parts[0].multiprocessors());
  CHECK(marked_by(parts[1], stream) == *parts[0].multiprocessors() + *parts[1].multiprocessors());
  const ContextGuard narrow = *parts[0].make_current();
  CHECK(marked_by(primary(), {}) == *primary().multiprocessors());
  REFUSED(Context::green(device, {.parts = 64, .multiprocessors = 64}), "do not make 64 parts of 64");
}

TEST_CASE("an ordinary context has all the multiprocessors") {
  CHECK(*primary().multiprocessors() == *primary().device()->get(attribute::multiprocessors));
  CHECK(primary().raw_green() == nullptr);
}

TEST_CASE("profiling runs from the first range's start to the last one's end, in their context") {
  const auto starts = SPY(table().ProfilerStart);
  const auto stops = SPY(table().ProfilerStop);
  ProfilerRange first = *ProfilerRange::start(primary());
  ProfilerRange second = *ProfilerRange::start(primary());
  first = {};
  CHECK(stops.calls == 0);
  second = {};
  CHECK(starts.successes == 1);
  CHECK(stops.successes == 1);
  CHECK(starts.context == primary().raw());
  CHECK(stops.context == primary().raw());
}

// The driver aborts the process once it has written the dump.
CHILD_CASE("dump core") {
  const rlimit no_host_core{};
  setrlimit(RLIMIT_CORE, &no_host_core);
  std::signal(SIGABRT, SIG_DFL);
  alarm(15);

  const CoreDumpSettings settings{true, contents_of("/dev/stdin"), CU_COREDUMP_LIGHTWEIGHT_FLAGS};
  OK(set_core_dump_settings(settings));
  REQUIRE(*core_dump_settings() == settings);
  REQUIRE(core_dump_settings(primary())->file == settings.file);
  OK(launch(kernel("add"), {}, nullptr, 1, 1));
  std::ignore = primary().synchronize();
  pause();
}

TEST_CASE("a fault dumps core where the settings say") {
  SKIP_UNLESS_GPU();
  REFUSED(set_core_dump_settings({.file = std::string(1024, 'x')}), "the most is 1023");
  const std::string path = built_file("core.dump");
  std::remove(path.c_str());
  const int status = run_child("dump core", std::as_bytes(std::span{path}));
  CHECK(WTERMSIG(status) == SIGABRT);
  CHECK(contents_of(path).starts_with("\177ELF"));
  std::remove(path.c_str());
}

TEST_SUITE_END;
