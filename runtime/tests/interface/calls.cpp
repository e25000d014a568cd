// What callers rely on and no signature shows: arguments that may be left out, conversions and copies. The
// functions are compiled and linked, and never run.
#include <opencudart/opencudart.h>

#include <opencudart/driver.hpp>

using namespace opencudart::driver;

template <typename... Types>
constexpr bool can_be_copied = (std::copyable<Types> && ...);
static_assert(
    can_be_copied<Context, Device, Kernel, AnySlice, DeviceSlice<int>, Region<int>, TensorMap, Operation,
                  HostFunction, StreamRef, Image, Location, Error, Result<>, Result<int>>);
static_assert(std::movable<DevicePool>);

template <typename... Types>
constexpr bool are_aggregates = (std::is_aggregate_v<Types> && ...);
static_assert(are_aggregates<Advice, Capability, CoreDumpSettings, DeviceAttribute<int>, DevicePool::Member,
                             DevicePool::Share, Diagnostic, Edge, Format, Graph::Conditional, HostRegion<int>,
                             Im2col, JitOptions, KernelSetting<int>, LaunchConfig, Link, LinkInput,
                             MapOptions, MemoryInfo, Occupancy, Partition, PointerInfo, PoolOptions,
                             PriorityRange, Sampling, StreamOptions, Tensor>);

template <typename To, typename... From>
constexpr bool is_made_from = (std::is_convertible_v<From, To> && ...);
static_assert(is_made_from<const std::runtime_error*, Error*>);
static_assert(is_made_from<Result<>, Error> && is_made_from<Result<int>, int, Error>);
static_assert(is_made_from<KernelAttribute<int>, KernelSetting<int>>);
static_assert(is_made_from<StreamRef, const Stream&> && is_made_from<Location, Device>);
static_assert(is_made_from<Image, const char*, std::string, std::string_view, std::span<const std::byte>>);
static_assert(is_made_from<Extent, int> && is_made_from<Offset, int> &&
              is_made_from<Dim3, std::size_t, Extent>);
static_assert(is_made_from<AnySlice*, DeviceSlice<int>*>);
static_assert(is_made_from<DeviceSlice<int>*, DeviceBuffer<int>*, HostBuffer<int>*>);
static_assert(
    is_made_from<HostBuffer<int>*, PinnedBuffer<int>*, RegisteredBuffer<int>*, ManagedBuffer<int>*>);
static_assert(is_made_from<std::span<int>, const PinnedBuffer<int>&>);
static_assert(is_made_from<Region<int>*, PitchedBuffer<int>*, Array<int>*>);
static_assert(is_made_from<PhysicalMemory*, Multicast*>);

static_assert(std::is_trivially_copyable_v<MemoryTicket<int>> &&
              std::is_trivially_copyable_v<PoolTicket<int>> && std::is_trivially_copyable_v<EventTicket>);
static_assert(Extent{} == 1 && Offset{}.x == 0 && Offset{2}.z == 0 && Dim3{} == Dim3{1});
static_assert(Capability{8, 6} < Capability{9, 0} && Capability{9, 0} == Capability{9, 0});

struct Pair {
  unsigned x, y;
};
struct Half {
  std::uint16_t bits;
};
template <>
constexpr Format opencudart::driver::format_of<Half>{CU_AD_FORMAT_HALF, 1};
static_assert(format_of<Pair> == Format{CU_AD_FORMAT_UNSIGNED_INT32, 2});
static_assert(format_of<std::array<float, 4>> == Format{CU_AD_FORMAT_FLOAT, 4});

void make_work(Device device, const Context& context, const Stream& stream, const Kernel& kernel) {
  const Result<> failed = Error{CUDA_ERROR_UNKNOWN, opencudart_version()};
  Context::create(device).value();
  Event::create(context).value();
  Stream::create(context).value();
  stream.call([owned = std::make_unique<int>()]() mutable { owned.reset(); }).value();
  DevicePool::create()->spread(1, 1, [](const DevicePool::Share&) {}).value();
  DevicePool::create()->spread(1, 1, [&](const DevicePool::Share&) { return stream.synchronize(); }).value();

  Module::load(context, "").value();
  Module::load_file(context, "").value();
  Library::load("").value();
  Library::load_file("").value();
  link(context, {{""}}).value();
  kernel.best_occupancy().value();
  kernel.blocks_per_multiprocessor(1).value();
  kernel.set(attribute::max_dynamic_shared_bytes, 1).value();
  launch(kernel, {.grid = {1, 1}, .stream = stream, .attributes{launch_attribute::persisting({})}}).value();
}

void make_graphs(const Stream& stream, Graph& graph, const GraphExec& executable) {
  Graph::capture(stream, [] {}).value();
  Graph::capture(stream, [] { return Result<>{}; }).value();
  graph.add(*Operation::nothing()).value();
  graph.add_conditional(CU_GRAPH_COND_TYPE_IF, 0, 1).value();
  graph.write_dot("").value();
  graph.instantiate().value();
  executable.launch().value();
  executable.upload().value();
}

void make_linear_memory(const Context& context, const DeviceSlice<int>& slice, std::vector<int>& host) {
  slice.copy_from(host).value();
  slice.copy_from(slice).value();
  slice.copy_to(host).value();
  slice.copy_to(slice).value();
  slice.fill(0).value();
  MemoryPool::create(context)->set(attribute::release_threshold, 1).value();
  slice.copy_from(*PinnedBuffer<int>::allocate(context, 1)).value();
  slice.copy_to(*RegisteredBuffer<int>::pin(context, host)).value();
  advise(*ManagedBuffer<int>::allocate(context, 1), CU_MEM_ADVISE_SET_READ_MOSTLY).value();
  prefetch(slice, Location::host()).value();
  AddressRange::reserve(context, 1)->map<int>(0, *PhysicalMemory::allocate(context, 1)).value();
  Multicast::create(context, 2, 1).value();
}

void make_boxes(const Context& context, const PitchedBuffer<int>& rows, std::vector<int>& host) {
  rows.copy_from(rows).value();
  rows.copy_from(host).value();
  rows.copy_from({host, {1, 1}}).value();
  rows.copy_to(rows).value();
  rows.copy_to(host).value();
  rows.copy_to({host, {1, 1}}).value();
  Texture::create(*Array<Half>::allocate(context, 1)).value();
  Texture::create(*Mipmap<int>::allocate(context, 1, 1)).value();
  Texture::create(rows).value();
  Texture::create(*DeviceBuffer<int>::from(context, host)).value();
}

void share(const Context& context, const Stream& stream, const ExternalSemaphore& semaphore) {
  ExternalMemory::import_file(context, 0, 1)->mipmap<int>(0, 1, 1).value();
  semaphore.signal(stream).value();
  semaphore.wait(stream).value();
  GraphicsResource::from_gl_buffer(context, 1).value();
  GraphicsResource::from_gl_image(context, 1, 1)->map()->array<int>().value();
}
