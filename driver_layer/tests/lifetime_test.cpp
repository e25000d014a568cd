// Who owns what, and that it is released once and in the right context: also after a reset, a fault or a
// fork, in a callback, and at exit.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "driver_layer/cpp/core/resource.hpp"
#include "driver_layer/tests/fixture.hpp"
#include "driver_layer/tests/spy.hpp"

namespace {

// One of each kind that any driver has.
struct Everything {
  explicit Everything(const Context& in) : context{in} {}

  Context context;
  Stream stream = *Stream::create(context);
  Event event = *Event::create(context);
  DeviceBuffer<int> buffer = *DeviceBuffer<int>::from(context, counting(4));
  PinnedBuffer<int> pinned = *PinnedBuffer<int>::allocate(context, 4);
  Ints host = counting(4);
  RegisteredBuffer<int> registered = *RegisteredBuffer<int>::pin(context, host);
  MemoryPool pool = *MemoryPool::create(context);
  DeviceBuffer<int> pooled = *DeviceBuffer<int>::allocate(stream, 4, pool);
  std::size_t granule = *PhysicalMemory::granularity(context);
  DeviceSlice<int> mapped =
      *AddressRange::reserve(context, granule)->map<int>(0, *PhysicalMemory::allocate(context, granule));
  Array<int> array = *Array<int>::allocate(context, {4, 4}, CUDA_ARRAY3D_SURFACE_LDST);
  Mipmap<float> mipmap = *Mipmap<float>::allocate(context, {4, 4}, 2);
  Texture texture = *Texture::create(array);
  Surface surface = *Surface::create(array);
  Kernel add = *Module::load_file(context, built_file("kernels.fatbin"))->kernel("add");
  Library library = *Library::load_file(built_file("kernels.fatbin"));
  Graph graph = *Graph::capture(stream, [&] { return launch(add, {.stream = stream}, buffer, 1, 1); });
  GraphExec executable = *graph.instantiate();
};

// Spies on all that an Everything must call as it goes.
auto count_releases(detail::Callable<> drop) {
  const auto streams = SPY(table().StreamDestroy);
  const auto events = SPY(table().EventDestroy);
  const auto buffers = SPY(table().MemFree);
  const auto pinned = SPY(table().MemFreeHost);
  const auto registered = SPY(table().MemHostUnregister);
  const auto pooled = SPY(table().MemFreeAsync);
  const auto arrays = SPY(table().ArrayDestroy);
  const auto mipmaps = SPY(table().MipmappedArrayDestroy);
  const auto textures = SPY(table().TexObjectDestroy);
  const auto surfaces = SPY(table().SurfObjectDestroy);
  const auto modules = SPY(more().ModuleUnload);
  const auto graphs = SPY(table().GraphDestroy);
  const auto executables = SPY(table().GraphExecDestroy);
  const auto pools = SPY(table().MemPoolDestroy);
  const auto mappings = SPY(more().MemUnmap);
  const auto ranges = SPY(more().MemAddressFree);
  const auto libraries = SPY(table().LibraryUnload);
  drop().value();

  // A digit for each: how often it was called, or ! if a call failed.
  const auto digits = [](const auto&... spies) {
    return std::string{(spies.calls == spies.successes ? static_cast<char>('0' + spies.calls) : '!')...};
  };
  return digits(streams, events, buffers, pinned, registered, pooled, arrays, mipmaps, textures, surfaces,
                modules, graphs, executables) +
         " " + digits(pools, mappings, ranges, libraries);
}

}  // namespace

TEST_SUITE_BEGIN("lifetime");

static_assert(!std::is_copy_constructible_v<Stream> && std::is_nothrow_move_constructible_v<Stream>);
static_assert(!std::is_copy_constructible_v<DeviceBuffer<int>> &&
              std::is_nothrow_move_assignable_v<DeviceBuffer<int>>);
static_assert(std::is_copy_constructible_v<DeviceSlice<int>> && std::is_copy_constructible_v<Context>);
static_assert(!std::is_constructible_v<DeviceSlice<float>, DeviceSlice<int>>, "only as() changes the type");
static_assert(!std::is_constructible_v<Array<int>, PitchedBuffer<int>>);
static_assert(!std::is_constructible_v<StreamRef, Stream>, "it would dangle");

TEST_CASE("every kind is released once, on any thread, and its context goes last") {
  auto all = std::make_unique<Everything>(*Context::create(*Device::at(0)));
  const auto destroyed = SPY(more().CtxDestroy);
  CHECK(count_releases([&] { std::jthread{[&] { all.reset(); }}; }) == "1111111111111 1111");
  CHECK(destroyed.successes == 1);
}

TEST_CASE("a handle is released in its own context, whichever is current") {
  const Context other = *Context::create(*Device::at(0));
  const ContextGuard guard = *other.make_current();
  const auto freed = SPY(table().MemFree);
  counting_buffer(1);
  CHECK(freed.context == primary().raw());
  CHECK(current_raw() == other.raw());
}

TEST_CASE("a release that fails holds up no other, even with no memory to say why") {
  Stream stream = *Stream::create(primary());
  DeviceBuffer<int> pooled = *DeviceBuffer<int>::allocate(stream, 4);
  int* const address = pooled.data();
  stream = {};
  {
    const auto destroyed = SPY(table().StreamDestroy);
    auto freed = SPY(table().MemFreeAsync);
    SUBCASE("the driver refuses") { freed.answer = CUDA_ERROR_UNKNOWN; }
    SUBCASE("the host has no memory") { freed.throws = true; }
    pooled = {};
    CHECK((freed.calls == 1 && freed.successes == 0));
    CHECK(destroyed.successes == 1);
  }
  CHECK(DeviceBuffer<int>::adopt(primary(), address, 4));
}

TEST_CASE("views keep their source alive, and moves leave nothing behind") {
  const auto freed = SPY(table().MemFree);
  DeviceBuffer<int> first = counting_buffer(8);
  DeviceSlice<int> slice = *first.slice(2, 3);
  DeviceBuffer<int> second = std::move(first);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK((!first && first.empty() && first.data() == nullptr));
  FAILS(first.fill(0), "", CUDA_ERROR_INVALID_HANDLE, "moved from");
  FAILS(launch(kernel("add"), {}, first, 0, 0), "", CUDA_ERROR_INVALID_HANDLE, "moved from");
  // NOLINTEND(bugprone-use-after-move)
  second = {};
  CHECK(freed.calls == 0);
  CHECK(*slice.to_vector() == Ints{2, 3, 4});
  CHECK(slice.context() == primary());
  slice = {};
  CHECK(freed.successes == 1);
}

TEST_CASE("raw handles are given up, borrowed and adopted") {
  const auto destroyed = SPY(table().StreamDestroy);
  CUstream raw = Stream::create(primary())->release();
  OK(Stream::borrow(primary(), raw)->synchronize());
  CHECK(destroyed.calls == 0);
  CHECK(Stream::adopt(primary(), raw)->raw() == raw);
  CHECK(destroyed.successes == 1);
  REFUSED(Stream::adopt(primary(), nullptr), "null");

  const auto freed = SPY(table().MemFree);
  int* data = counting_buffer(3).release();
  CHECK(*DeviceSlice<int>::borrow(primary(), data + 1, 2)->to_vector() == Ints{1, 2});
  REFUSED(ManagedBuffer<int>::adopt(primary(), data, 3), "not managed");
  CHECK(freed.calls == 0);
  CHECK(*DeviceBuffer<int>::adopt(primary(), data, 3)->to_vector() == Ints{0, 1, 2});
  OK(ManagedBuffer<int>::adopt(primary(), ManagedBuffer<int>::allocate(primary(), 1)->release(), 1));
  CHECK(freed.successes == 2);

  const auto unpinned = SPY(table().MemFreeHost);
  OK(PinnedBuffer<int>::adopt(primary(), PinnedBuffer<int>::allocate(primary(), 1)->release(), 1));
  CHECK(unpinned.successes == 1);

  const auto unloaded = SPY(table().LibraryUnload);
  CUlibrary library = Library::load_file(built_file("kernels.fatbin"))->release();
  OK(Library::borrow(library)->in(primary())->kernel("add"));
  OK(Library::adopt(library));
  CHECK(unloaded.calls == 1);

  const auto ended = SPY(more().CtxDestroy);
  CUcontext context = Context::create(*Device::at(0))->release();
  OK(Context::borrow(context)->synchronize());
  OK(Context::adopt(context));
  CHECK(ended.calls == 1);
  REFUSED(Context::adopt(primary().raw()), "borrow it");
}

TEST_CASE("a library that is given up keeps the options that the driver still writes through") {
  Library library = *Library::load_file(built_file("kernels.ptx"));
  const std::weak_ptr<void> options = hold_of(library)->state;
  const Library adopted = *Library::adopt(library.release());
  REQUIRE(!options.expired());
  OK(adopted.in(primary())->kernel("add"));
}

TEST_CASE("what a host function owns is released later, off the driver's thread") {
  const Stream stream = *Stream::create(primary());
  const auto freed = SPY(table().MemFree);
  int freed_in_callback = -1;
  OK(stream.call([buffer = counting_buffer(1)] {}));
  OK(stream.call([&] { freed_in_callback = freed.calls; }));
  OK(stream.synchronize());
  CHECK(freed_in_callback == 0);
  CHECK(freed.successes == 1);
}

TEST_CASE("a call that fails half way leaves nothing behind") {
  const std::size_t granule = *PhysicalMemory::granularity(primary());
  const auto range = *AddressRange::reserve(primary(), granule);
  const auto memory = *PhysicalMemory::allocate(primary(), granule);
  {
    auto access = SPY(more().MemSetAccess);
    access.answer = CUDA_ERROR_OUT_OF_MEMORY;
    FAILS(range.map<int>(0, memory), "cuMemSetAccess", CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
  }
  OK(range.map<int>(0, memory));

  const auto freed = SPY(table().MemFree);
  auto copies = SPY(table().MemcpyAsync);
  copies.answer = CUDA_ERROR_UNKNOWN;
  FAILS(DeviceBuffer<int>::from(primary(), counting(1)), "cuMemcpyAsync", CUDA_ERROR_UNKNOWN, "");
  CHECK(freed.successes == 1);
  CHECK(current_raw() == nullptr);
}

TEST_CASE("after a reset old handles fail, and dropping them harms nothing that has taken their place") {
  auto old = std::make_unique<Everything>(primary());
  const Library library = *Library::load_file(built_file("kernels.fatbin"));
  OK(old->context.synchronize());
  OK(old->context.device()->reset());
  constexpr CUresult gone = CUDA_ERROR_CONTEXT_IS_DESTROYED;
  FAILS(old->stream.synchronize(), "", gone, "has been reset");

  const Everything fresh{primary()};
  const ContextGuard guard = *fresh.context.make_current();
  REQUIRE(fresh.context.raw() == old->context.raw());
  FAILS(old->buffer.fill(9), "", gone, "has been reset");
  FAILS(old->executable.launch(), "", gone, "has been reset");
  FAILS(launch(old->add, {}, fresh.buffer, 1, 1), "", gone, "has been reset");
  for (int round = 0; round < 2; ++round) {
    FAILS(launch(old->add, {}, old->buffer, 1, 1), "", gone, "has been reset");
  }
  FAILS(launch(old->add, {.stream = old->stream}, old->buffer, 1, 1), "", gone, "has been reset");
  FAILS(launch(fresh.add, {}, old->buffer, 1, 1), "", gone, "has been reset");
  FAILS(add_to(fresh.buffer, 1, old->stream), "", gone, "has been reset");
  FAILS(Stream::create(old->context), "", gone, "has been reset");

  // Only what the driver keeps across a reset is released. The one cuMemFree is of the pool's memory.
  CHECK(count_releases([&] { old.reset(); }) == "0010000000000 1111");
  OK(fresh.executable.launch());
  OK(launch(*library.in(primary())->kernel("add"), {.block = 4}, fresh.buffer, 4, 10));
  CHECK(*fresh.buffer.to_vector() == Ints{11, 11, 12, 13});
}

TEST_CASE("a reset first destroys the mipmaps of its own context, and only once") {
  const Context other = *Context::create(*Device::at(0));
  const auto elsewhere = *Mipmap<float>::allocate(other, {4, 4}, 2);
  auto doomed = *Mipmap<float>::allocate(primary(), {4, 4}, 2);
  const auto destroyed = SPY(table().MipmappedArrayDestroy);
  OK(other.device()->reset());
  CHECK(destroyed.successes == 1);
  OK(elsewhere.level(1));
  FAILS(doomed.level(1), "", CUDA_ERROR_CONTEXT_IS_DESTROYED, "has been reset");
  OK(other.device()->reset());
  doomed = {};
  CHECK(destroyed.calls == 1);
}

CHILD_CASE("fault") {
  const Everything all{primary()};
  OK(launch(all.add, {}, reinterpret_cast<int*>(16), 1, 1));
  CHECK(all.context.synchronize().code() == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(all.buffer.to_vector().code() == CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_CASE("after a fault handles report it, and can be dropped") { CHECK(run_child("fault") == 0); }

CHILD_CASE("fork") {
  auto all = std::make_unique<Everything>(primary());
  OK(all->context.synchronize());
  if (fork() == 0) {
    const bool is_refused = !all->buffer.fill(9);
    all.reset();
    std::_Exit(is_refused ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  CHECK(status == 0);
  CHECK(*all->buffer.to_vector() == counting(4));
}

TEST_CASE("a forked child can drop its parent's handles") { CHECK(run_child("fork") == 0); }

// The handler is registered before the driver is opened, and so runs after the driver has shut down.
CHILD_CASE("exit") {
  static Everything* all = nullptr;
  std::atexit([] {
    const CUresult code = all->buffer.fill(9).code();
    delete all;
    if (code != CUDA_ERROR_DEINITIALIZED) std::_Exit(3);
  });
  all = new Everything{primary()};
  OK(all->executable.launch());
}

TEST_CASE("handles can be used and dropped after the driver has shut down") { CHECK(run_child("exit") == 0); }

TEST_CASE("threads share a context, a kernel and a buffer") {
  const auto buffer = counting_buffer(128);
  const Kernel add = kernel("add");
  std::vector<Result<>> results(8);
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    threads.emplace_back([&, index] {
      const Stream stream = *Stream::create(buffer.context());
      for (int round = 0; round < 20 && results[index]; ++round) {
        results[index] = launch(add, {.block = 16, .stream = stream}, *buffer.slice(16 * index, 16), 16, 1);
      }
    });
  }
  threads.clear();
  for (const Result<>& result : results) OK(result);
  OK(primary().synchronize());
  CHECK(*buffer.to_vector() == counting(128, 20));
}

TEST_SUITE_END;
