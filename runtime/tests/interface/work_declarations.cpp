// The released declarations for results, devices, contexts, streams, code, launches and graphs.
#include "runtime/tests/interface/pins.hpp"

// result.hpp
ENUMERATOR(Diagnostic::Severity::info, 0);
ENUMERATOR(Diagnostic::Severity::warning, 1);
ENUMERATOR(Diagnostic::Severity::error, 2);
ENUMERATOR(Diagnostic::Severity::fatal, 3);
FIELD(Diagnostic, severity, Diagnostic::Severity);
FIELD(Diagnostic, line, unsigned);
FIELD(Diagnostic, message, std::string);
CONSTRUCTOR(Error, CUresult, std::string_view, std::string_view, std::string_view);
METHOD(Error, code, CUresult() const);
METHOD(Error, call, const std::string&() const);
METHOD(Error, diagnostics, std::vector<Diagnostic>() const);
CONSTRUCTOR(Result<>, const Error&);
METHOD(Result<>, operator bool, bool() const);
METHOD(Result<>, code, CUresult() const);
METHOD(Result<>, error, const Error&() const);
METHOD(Result<>, value, void() const);
METHOD(Result<>, and_then, Result<int>(Result<int> (&)()) const);
CONSTRUCTOR(Result<int>, int);
CONSTRUCTOR(Result<int>, const Error&);
METHOD(Result<int>, operator bool, bool() const);
METHOD(Result<int>, code, CUresult() const);
METHOD(Result<int>, error, const Error&() const);
METHOD(Result<int>, value, int&() &);
METHOD(Result<int>, value, const int&() const&);
METHOD(Result<int>, value, int() &&);
METHOD(Result<int>, operator*, int&() &);
METHOD(Result<int>, operator*, const int&() const&);
METHOD(Result<int>, operator*, int() &&);
METHOD(Result<int>, operator->, int*());
METHOD(Result<int>, operator->, const int*() const);
METHOD(Result<int>, and_then, Result<>(Result<> (&)(int)) const&);
METHOD(Result<int>, and_then, Result<>(Result<> (&)(int)) &&);

// attribute.hpp, device.hpp
FIELD(DeviceAttribute<int>, key, CUdevice_attribute);
ALIAS(DeviceAttribute<int>, Attribute<CUdevice_attribute, int>);
FUNCTION(driver_version, Result<int>());
FIELD(Capability, major, int);
FIELD(Capability, minor, int);
METHOD(Capability, operator<=>, std::strong_ordering(const Capability&) const);
FUNCTION(Device::all, Result<std::vector<Device>>());
FUNCTION(Device::at, Result<Device>(int));
FUNCTION(Device::best, Result<Device>());
METHOD(Device, raw, CUdevice() const);
METHOD(Device, name, Result<std::string>() const);
METHOD(Device, pci_bus_id, Result<std::string>() const);
METHOD(Device, uuid, Result<CUuuid>() const);
METHOD(Device, capability, Result<Capability>() const);
METHOD(Device, total_bytes, Result<std::size_t>() const);
METHOD(Device, get, Result<bool>(DeviceAttribute<bool>) const);
METHOD(Device, link_to, Result<Link>(Device) const);
METHOD(Device, reset, Result<>() const);
METHOD(Device, operator==, bool(const Device&) const);
FIELD(Link, from, Device);
FIELD(Link, to, Device);
FIELD(Link, can_access, bool);
FIELD(Link, can_access_arrays, bool);
FIELD(Link, native_atomics, bool);
FIELD(Link, performance_rank, int);
FUNCTION(topology, Result<std::vector<Link>>());
ATTRIBUTE(attribute::multiprocessors, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
ATTRIBUTE(attribute::warp_size, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
ATTRIBUTE(attribute::clock_khz, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
ATTRIBUTE(attribute::memory_clock_khz, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
ATTRIBUTE(attribute::memory_bus_bits, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
ATTRIBUTE(attribute::copy_engines, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
ATTRIBUTE(attribute::threads_per_block, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
ATTRIBUTE(attribute::registers_per_block, DeviceAttribute<int>, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
ATTRIBUTE(attribute::threads_per_multiprocessor, DeviceAttribute<int>,
          CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
ATTRIBUTE(attribute::l2_cache_bytes, DeviceAttribute<std::size_t>, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
ATTRIBUTE(attribute::constant_bytes, DeviceAttribute<std::size_t>, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
ATTRIBUTE(attribute::shared_bytes_per_block, DeviceAttribute<std::size_t>,
          CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
ATTRIBUTE(attribute::shared_bytes_per_block_opt_in, DeviceAttribute<std::size_t>,
          CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
ATTRIBUTE(attribute::compute_mode, DeviceAttribute<CUcomputemode>, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
ATTRIBUTE(attribute::is_integrated, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_INTEGRATED);
ATTRIBUTE(attribute::has_ecc, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
ATTRIBUTE(attribute::has_managed_memory, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
ATTRIBUTE(attribute::has_memory_pools, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
ATTRIBUTE(attribute::has_cooperative_launch, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
ATTRIBUTE(attribute::has_clusters, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
ATTRIBUTE(attribute::has_tensor_maps, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED);
ATTRIBUTE(attribute::has_multicast, DeviceAttribute<bool>, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED);
ATTRIBUTE(attribute::has_virtual_memory, DeviceAttribute<bool>,
          CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED);

// context.hpp
FIELD(MemoryInfo, free_bytes, std::size_t);
FIELD(MemoryInfo, total_bytes, std::size_t);
FIELD(PriorityRange, least, int);
FIELD(PriorityRange, greatest, int);
FIELD(Partition, parts, unsigned);
FIELD(Partition, multiprocessors, unsigned);
FIELD(Partition, with_remainder, bool);
HELD(Context);
FUNCTION(Context::primary, Result<Context>(Device));
FUNCTION(Context::create, Result<Context>(Device, unsigned));
FUNCTION(Context::green, Result<std::vector<Context>>(Device, const Partition&));
FUNCTION(Context::adopt, Result<Context>(CUcontext));
FUNCTION(Context::borrow, Result<Context>(CUcontext));
FUNCTION(Context::current, Result<Context>());
METHOD(Context, raw, CUcontext() const);
METHOD(Context, raw_green, CUgreenCtx() const);
METHOD(Context, release, CUcontext());
METHOD(Context, make_current, Result<ContextGuard>() const);
METHOD(Context, device, Result<Device>() const);
METHOD(Context, synchronize, Result<>() const);
METHOD(Context, memory_info, Result<MemoryInfo>() const);
METHOD(Context, priority_range, Result<PriorityRange>() const);
METHOD(Context, multiprocessors, Result<unsigned>() const);
METHOD(Context, limit, Result<std::size_t>(CUlimit) const);
METHOD(Context, set_limit, Result<>(CUlimit, std::size_t) const);
METHOD(Context, cache_preference, Result<CUfunc_cache>() const);
METHOD(Context, set_cache_preference, Result<>(CUfunc_cache) const);
METHOD(Context, reset_persisting_cache, Result<>() const);
METHOD(Context, enable_peer_access, Result<>(const Context&) const);
METHOD(Context, disable_peer_access, Result<>(const Context&) const);
METHOD(Context, operator==, bool(const Context&) const);
CONSTRUCTOR(ContextGuard, ContextGuard&&);

// stream.hpp
HANDLE(Event, CUevent);
FUNCTION(Event::create, Result<Event>(const Context&, unsigned));
METHOD(Event, synchronize, Result<>() const);
METHOD(Event, is_done, Result<bool>() const);
METHOD(Event, milliseconds_since, Result<float>(const Event&) const);
CONSTRUCTOR(HostFunction, void (*)());
METHOD(HostFunction, operator(), void() const);
FIELD(StreamOptions, priority, int);
FIELD(StreamOptions, non_blocking, bool);
HANDLE(Stream, CUstream);
FUNCTION(Stream::create, Result<Stream>(const Context&, const StreamOptions&));
METHOD(Stream, synchronize, Result<>() const);
METHOD(Stream, is_done, Result<bool>() const);
METHOD(Stream, is_capturing, Result<bool>() const);
METHOD(Stream, priority, Result<int>() const);
METHOD(Stream, record, Result<>(const Event&) const);
METHOD(Stream, wait, Result<>(const Event&) const);
METHOD(Stream, call, Result<>(HostFunction) const);
CONSTRUCTOR(StreamRef, const Stream&);
METHOD(StreamRef, get, const Stream*() const);

// device_pool.hpp
FIELD(DevicePool::Member, context, Context);
FIELD(DevicePool::Member, stream, Stream);
FIELD(DevicePool::Share, first, std::size_t);
FIELD(DevicePool::Share, count, std::size_t);
FIELD(DevicePool::Share, member, std::size_t);
FIELD(DevicePool::Share, context, const Context&);
FIELD(DevicePool::Share, stream, const Stream&);
FUNCTION(DevicePool::create, Result<DevicePool>());
FUNCTION(DevicePool::create, Result<DevicePool>(std::span<const Context>));
METHOD(DevicePool, members, std::span<const DevicePool::Member>() const);
METHOD(DevicePool, spread,
       Result<>(std::size_t, std::size_t, detail::Callable<const DevicePool::Share&>) const);

// kernel.hpp
ALIAS(KernelAttribute<int>, Attribute<CUfunction_attribute, int>);
ALIAS(KernelSetting<int>, Setting<CUfunction_attribute, int>);
FIELD(Occupancy, block_size, int);
FIELD(Occupancy, grid_size, int);
IN_A_CONTEXT(Kernel);
FUNCTION(Kernel::borrow, Result<Kernel>(const Context&, CUfunction));
METHOD(Kernel, raw, CUfunction() const);
METHOD(Kernel, name, std::string() const);
METHOD(Kernel, parameter_sizes, std::vector<std::size_t>() const);
METHOD(Kernel, get, Result<int>(KernelAttribute<int>) const);
METHOD(Kernel, set, Result<>(KernelSetting<int>, int) const);
METHOD(Kernel, set_cache_preference, Result<>(CUfunc_cache) const);
METHOD(Kernel, best_occupancy, Result<Occupancy>(std::size_t) const);
METHOD(Kernel, blocks_per_multiprocessor, Result<int>(int, std::size_t) const);
METHOD(Kernel, available_shared_bytes, Result<std::size_t>(int, int) const);
METHOD(Kernel, max_cluster_size, Result<int>(const LaunchConfig&) const);
METHOD(Kernel, max_active_clusters, Result<int>(const LaunchConfig&) const);
ATTRIBUTE(attribute::max_block_size, KernelAttribute<int>, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
ATTRIBUTE(attribute::registers, KernelAttribute<int>, CU_FUNC_ATTRIBUTE_NUM_REGS);
ATTRIBUTE(attribute::ptx_architecture, KernelAttribute<int>, CU_FUNC_ATTRIBUTE_PTX_VERSION);
ATTRIBUTE(attribute::binary_architecture, KernelAttribute<int>, CU_FUNC_ATTRIBUTE_BINARY_VERSION);
ATTRIBUTE(attribute::static_shared_bytes, KernelAttribute<std::size_t>, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
ATTRIBUTE(attribute::local_bytes, KernelAttribute<std::size_t>, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
ATTRIBUTE(attribute::max_dynamic_shared_bytes, KernelSetting<std::size_t>,
          CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
ATTRIBUTE(attribute::shared_carveout_percent, KernelSetting<int>,
          CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
ATTRIBUTE(attribute::non_portable_clusters, KernelSetting<bool>,
          CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);

// module.hpp
CONSTRUCTOR(Image, const char*);
CONSTRUCTOR(Image, const std::vector<std::byte>&);
METHOD(Image, bytes, std::span<const std::byte>() const);
FIELD(JitOptions, optimization, std::optional<unsigned>);
FIELD(JitOptions, max_registers, std::optional<unsigned>);
FIELD(JitOptions, debug_info, bool);
FIELD(JitOptions, line_info, bool);
FIELD(JitOptions, verbose, bool);
FIELD(JitOptions, others, std::vector<std::pair<CUjit_option, std::uintptr_t>>);
HANDLE(Module, CUmodule);
FUNCTION(Module::load, Result<Module>(const Context&, Image, const JitOptions&));
FUNCTION(Module::load_file, Result<Module>(const Context&, const std::string&, const JitOptions&));
METHOD(Module, kernel, Result<Kernel>(const std::string&) const);
METHOD(Module, kernel_names, Result<std::vector<std::string>>() const);
METHOD(Module, variable<int>, Result<DeviceSlice<int>>(const std::string&) const);
METHOD(Module, diagnostics, std::vector<Diagnostic>() const);
HELD(Library);
FUNCTION(Library::load, Result<Library>(Image, const JitOptions&));
FUNCTION(Library::load_file, Result<Library>(const std::string&, const JitOptions&));
FUNCTION(Library::adopt, Result<Library>(CUlibrary));
FUNCTION(Library::borrow, Result<Library>(CUlibrary));
METHOD(Library, in, Result<Module>(const Context&) const);
METHOD(Library, raw, CUlibrary() const);
METHOD(Library, release, CUlibrary());
FIELD(LinkInput, image, Image);
FIELD(LinkInput, type, CUjitInputType);
FIELD(LinkInput, name, std::string);
FUNCTION(link,
         Result<std::vector<std::byte>>(const Context&, const std::vector<LinkInput>&, const JitOptions&));

// launch.hpp
CONSTRUCTOR(Dim3, std::size_t, int, unsigned);
CONSTRUCTOR(Dim3, const Extent&);
METHOD(Dim3, operator==, bool(const Dim3&) const);
FIELD(Dim3, x, unsigned);
FIELD(Dim3, y, unsigned);
FIELD(Dim3, z, unsigned);
FIELD(LaunchConfig, grid, Dim3);
FIELD(LaunchConfig, block, Dim3);
FIELD(LaunchConfig, shared_bytes, std::size_t);
FIELD(LaunchConfig, stream, StreamRef);
FIELD(LaunchConfig, cluster, Dim3);
FIELD(LaunchConfig, cooperative, bool);
FIELD(LaunchConfig, attributes, std::vector<CUlaunchAttribute>);
FUNCTION(grid_for, Dim3(const Extent&, Dim3));
FUNCTION(launch_attribute::priority, CUlaunchAttribute(int));
FUNCTION(launch_attribute::shared_carveout_percent, CUlaunchAttribute(unsigned));
FUNCTION(launch_attribute::programmatic_serialization, CUlaunchAttribute());
FUNCTION(launch_attribute::persisting, CUlaunchAttribute(const AnySlice&, float));
FUNCTION(launch,
         Result<>(const Kernel&, const LaunchConfig&, const float&, int* const&, const DeviceBuffer<int>&,
                  const PitchedBuffer<int>&, const Texture&, const Surface&, const TensorMap&));

// graph.hpp
FUNCTION(Operation::launch,
         Result<Operation>(const Kernel&, const LaunchConfig&, const int&, const Texture&));
FUNCTION(Operation::copy, Result<Operation>(const DeviceSlice<int>&, const DeviceSlice<int>&));
FUNCTION(Operation::fill, Result<Operation>(const DeviceSlice<int>&, int));
FUNCTION(Operation::call, Result<Operation>(HostFunction));
FUNCTION(Operation::record, Result<Operation>(const Event&));
FUNCTION(Operation::wait, Result<Operation>(const Event&));
FUNCTION(Operation::run, Result<Operation>(const Graph&));
FUNCTION(Operation::nothing, Result<Operation>());
ALIAS(Node, CUgraphNode);
FIELD(Edge, from, Node);
FIELD(Edge, to, Node);
METHOD(Edge, operator==, bool(const Edge&) const);
HANDLE(Graph, CUgraph);
FUNCTION(Graph::create, Result<Graph>(const Context&));
FUNCTION(Graph::capture, Result<Graph>(const Stream&, detail::Callable<>, CUstreamCaptureMode));
METHOD(Graph, add, Result<Node>(const Operation&, const std::vector<Node>&));
METHOD(Graph, set, Result<>(Node, const Operation&));
METHOD(Graph, remove, Result<>(Node));
METHOD(Graph, connect, Result<>(Edge));
METHOD(Graph, disconnect, Result<>(Edge));
METHOD(Graph, add_condition, Result<CUgraphConditionalHandle>(unsigned));
METHOD(Graph, add_conditional,
       Result<Graph::Conditional>(CUgraphConditionalNodeType, CUgraphConditionalHandle, unsigned,
                                  const std::vector<Node>&));
METHOD(Graph, keep, Result<>(std::shared_ptr<const void>));
METHOD(Graph, nodes, Result<std::vector<Node>>() const);
METHOD(Graph, edges, Result<std::vector<Edge>>() const);
METHOD(Graph, type_of, Result<CUgraphNodeType>(Node) const);
METHOD(Graph, write_dot, Result<>(const std::string&, unsigned) const);
METHOD(Graph, clone, Result<Graph>() const);
METHOD(Graph, instantiate, Result<GraphExec>(unsigned long long) const);
FIELD(Graph::Conditional, node, Node);
FIELD(Graph::Conditional, bodies, std::vector<Graph>);
HANDLE(GraphExec, CUgraphExec);
METHOD(GraphExec, launch, Result<>(StreamRef) const);
METHOD(GraphExec, upload, Result<>(StreamRef) const);
METHOD(GraphExec, update, Result<>(const Graph&));
METHOD(GraphExec, set, Result<>(Node, const Operation&));
METHOD(GraphExec, set_enabled, Result<>(Node, bool));

// tools.hpp
IN_A_CONTEXT(ProfilerRange);
FUNCTION(ProfilerRange::start, Result<ProfilerRange>(const Context&));
FIELD(CoreDumpSettings, on_exception, bool);
FIELD(CoreDumpSettings, file, std::string);
FIELD(CoreDumpSettings, flags, unsigned);
METHOD(CoreDumpSettings, operator==, bool(const CoreDumpSettings&) const);
FUNCTION(core_dump_settings, Result<CoreDumpSettings>(const Context&));
FUNCTION(core_dump_settings, Result<CoreDumpSettings>());
FUNCTION(set_core_dump_settings, Result<>(const Context&, const CoreDumpSettings&));
FUNCTION(set_core_dump_settings, Result<>(const CoreDumpSettings&));
