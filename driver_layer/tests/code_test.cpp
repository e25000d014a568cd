// Modules, libraries, the linker, kernels and launches.
#include <algorithm>
#include <random>

#include "driver_layer/cpp/modules/compiler_log.hpp"
#include "driver_layer/tests/fixture.hpp"
#include "driver_layer/tests/mixed.hpp"
#include "driver_layer/tests/spy.hpp"

namespace {

using Severity = Diagnostic::Severity;

std::string ptx(const char* body) {
  return std::string{".version 7.0\n.target sm_75\n.address_size 64\n"} + body;
}

const char* const caller = R"(.extern .func (.param .u32 r) answer();
.visible .entry ask(.param .u64 out) {
  .reg .u64 p; .reg .u32 x; .param .u32 r;
  call (r), answer; ld.param.u32 x, [r]; ld.param.u64 p, [out]; st.u32 [p], x;
})";
const char* const callee = ".visible .func (.param .u32 r) answer() { st.param.u32 [r], 42; ret; }";
const char* const broken_on_line_5 = ".entry fine() { ret; }\n.entry broken( { ret; }\n";

void check_adds(const Module& module) {
  const auto buffer = counting_buffer(4);
  OK(launch(*module.kernel("add"), {.block = 4}, buffer, 4, 3));
  CHECK(*buffer.to_vector() == counting(4, 3));
}

void check_blames_line_5(const Error& error) {
  CAPTURE(std::string{error.what()});
  CHECK(error.code() == CUDA_ERROR_INVALID_PTX);
  const std::vector<Diagnostic> messages = error.diagnostics();
  REQUIRE(!messages.empty());
  CHECK(messages[0].line == 5);
  CHECK(messages[0].severity >= Severity::error);
  CHECK(std::string_view{error.what()}.find(messages[0].message) != std::string_view::npos);
}

}  // namespace

TEST_SUITE_BEGIN("code");

TEST_CASE("PTX and fat binaries load from text, bytes and files") {
  const std::string text = contents_of(built_file("kernels.ptx"));
  const std::string padded = text + "this is past the end";
  check_adds(*Module::load(primary(), std::string_view{padded}.substr(0, text.size())));

  const std::string unaligned = " " + contents_of(built_file("kernels.fatbin"));
  check_adds(*Module::load(primary(), std::as_bytes(std::span{unaligned}).subspan(1)));
  check_adds(*Library::load_file(built_file("kernels.ptx"))->in(primary()));
}

TEST_CASE("a cubin loads") {
  SKIP_UNLESS(on_gpu() && primary().device()->capability()->major == 9, "a GPU of capability 9");
  check_adds(*Module::load_file(primary(), built_file("kernels.cubin")));
}

TEST_CASE("images that are missing, empty or cut short are refused") {
  const auto loads = SPY(more().ModuleLoadDataEx);
  FAILS(Module::load_file(primary(), "/no/such.ptx"), "", CUDA_ERROR_FILE_NOT_FOUND,
        "/no/such.ptx: No such file");
  FAILS(Module::load_file(primary(), "/"), "", CUDA_ERROR_FILE_NOT_FOUND, "directory");
  FAILS(Module::load(primary(), ""), "", CUDA_ERROR_INVALID_IMAGE, "empty");
  for (const char* name : {"kernels.fatbin", "kernels.cubin"}) {
    const std::string whole = contents_of(built_file(name));
    for (const std::size_t size : {std::size_t{5}, whole.size() / 2, whole.size() - 1}) {
      FAILS(Module::load(primary(), whole.substr(0, size)), "", CUDA_ERROR_INVALID_IMAGE, "that it declares");
    }
  }
  REFUSED(Module::load(primary(), "ptx", {.optimization = 5}), "0 to 4, not 5");
  REFUSED(Module::load(primary(), "ptx", {.others{{CU_JIT_ERROR_LOG_BUFFER, 0}}}), "is set already");
  CHECK(loads.calls == 0);
}

TEST_CASE("an error in PTX comes with its line, from a module, a library and the linker") {
  const std::string broken = ptx(broken_on_line_5);
  check_blames_line_5(Module::load(primary(), broken).error());
  check_blames_line_5(
      Library::load(broken).and_then([](const Library& it) { return it.in(primary()); }).error());
  check_blames_line_5(link(primary(), {{broken}}).error());
}

TEST_CASE("logs are read as NVIDIA's compiler and linker and the CPU driver write them") {
  const auto messages = detail::parse_log(
      "ptxas application ptx input, line 12; warning : Instruction 'vote' is deprecated: see the manual\n"
      "ptxas fatal   : Ptx assembly aborted due to errors\n\n"
      "error   : Undefined reference to 'answer' in 'input'\n"
      "PTX line 5: expected ';'\n"
      "   malformed fat binary: too short",
      Severity::info);
  std::vector<std::tuple<Severity, unsigned, std::string>> seen;
  seen.reserve(messages.size());
  for (const auto& [severity, line, message] : messages) seen.emplace_back(severity, line, message);
  CHECK(seen == decltype(seen){{Severity::warning, 12, "Instruction 'vote' is deprecated: see the manual"},
                               {Severity::fatal, 0, "Ptx assembly aborted due to errors"},
                               {Severity::error, 0, "Undefined reference to 'answer' in 'input'"},
                               {Severity::info, 5, "expected ';'"},
                               {Severity::info, 0, "malformed fat binary: too short"}});
}

TEST_CASE("JIT options reach the compiler, whose warnings and statistics the module keeps") {
  SKIP_UNLESS_GPU();
  const std::string unique = "// " + std::to_string(std::random_device{}());  // What is cached has no log.
  const std::string text = contents_of(built_file("kernels.ptx")) + unique;
  const Module module =
      *Module::load(primary(), text, {.max_registers = 24, .line_info = true, .verbose = true});
  CHECK(*kernel("load_tile").get(attribute::registers) > 24);
  CHECK(*module.kernel("load_tile")->get(attribute::registers) <= 24);
  const Module narrow = *Module::load(primary(), text, {.others{{CU_JIT_MAX_THREADS_PER_BLOCK, 64}}});
  CHECK(*narrow.kernel("add")->get(attribute::max_block_size) == 64);
  CHECK(std::ranges::any_of(module.diagnostics(), [](const Diagnostic& it) {
    return it.severity == Severity::info && it.message.find("registers") != std::string::npos;
  }));

  const Module warned = *Module::load(primary(), ptx(".entry k() .maxnreg 1 { ret; }\n") + unique);
  CHECK(std::ranges::count(warned.diagnostics(), Severity::warning, &Diagnostic::severity) > 0);
}

TEST_CASE("the linker joins its inputs, or names what is missing") {
  const auto out = counting_buffer(1);
  const std::vector<std::byte> image = *link(primary(), {{ptx(caller)}, {ptx(callee)}});
  OK(launch(*Module::load(primary(), image)->kernel("ask"), {}, out));
  CHECK(*out.to_vector() == Ints{42});

  const auto unresolved = link(primary(), {{ptx(caller), CU_JIT_INPUT_PTX, "caller.ptx"}});
  CHECK(unresolved.error().call() == "cuLinkComplete");
  CHECK(unresolved.error().diagnostics().at(0).message.find("answer") != std::string::npos);
  REFUSED(link(primary(), {}), "nothing to link");
}

TEST_CASE("a module's variables are slices, and a wrong name is answered with the right ones") {
  const Module module = *Module::load_file(primary(), built_file("kernels.fatbin"));
  OK(module.variable<int>("factor")->fill(3));
  OK(launch(*module.kernel("scale_table"), {.block = 4}));
  CHECK(*module.variable<int>("table")->to_vector() == Ints{30, 60, 90, 120});
  REFUSED(module.variable<double>("factor"), "4 bytes are not a whole number");
  FAILS(module.variable<int>("absent"), "cuModuleGetGlobal", CUDA_ERROR_NOT_FOUND, "absent");
  CHECK(std::ranges::count(*module.kernel_names(), "saxpy") == 1);
  FAILS(Module::load(primary(), ptx(".entry _Z4workv() { ret; }"))->kernel("work"), "cuModuleGetFunction",
        CUDA_ERROR_NOT_FOUND, "there is no kernel work; the module has _Z4workv");
}

TEST_CASE("a library has its own variables in each context") {
  const Library library = *Library::load_file(built_file("kernels.fatbin"));
  const Module here = *library.in(primary());
  const Module there = *library.in(*Context::create(*Device::at(0)));
  OK(there.variable<int>("factor")->fill(2));
  for (const Module* module : {&here, &there}) OK(launch(*module->kernel("scale_table"), {.block = 2}));
  CHECK(*here.variable<int>("table")->to_vector() == Ints{10, 20, 30, 40});
  CHECK(*there.variable<int>("table")->to_vector() == Ints{20, 40, 30, 40});
}

TEST_CASE("a launch passes values of every size, and its whole shape") {
  const auto sum = *DeviceBuffer<double>::allocate(primary(), 1);
  CHECK(kernel("sum_mixed").parameter_sizes() == std::vector<std::size_t>{1, sizeof(Mixed), 2, 8});
  OK(launch(kernel("sum_mixed"), {}, '\1', Mixed{2, 0.5, {0, 0, 40}}, short{300}, sum.data()));
  CHECK(sum.to_vector()->front() == 343.5);

  const auto shape = *DeviceBuffer<unsigned>::allocate(primary(), 7);
  const Stream own_default = *Stream::borrow(primary(), CU_STREAM_PER_THREAD);
  const LaunchConfig config{.grid = grid_for({9, 18, 22}, {5, 6, 7}),
                            .block = {5, 6, 7},
                            .shared_bytes = 96,
                            .stream = own_default};
  OK(launch(kernel("report_shape"), config, shape));
  CHECK(*shape.to_vector() == std::vector<unsigned>{2, 3, 4, 5, 6, 7, 96});
}

TEST_CASE("a wrong argument list is refused before the driver sees it, and a wrong shape is described") {
  const Kernel saxpy = kernel("saxpy");
  const auto x = *DeviceBuffer<float>::allocate(primary(), 1);
  const auto launches = SPY(table().LaunchKernel);
  REFUSED(launch(saxpy, {}, 1, 2.f, x), "saxpy has 4 parameters, and was given 3");
  REFUSED(launch(saxpy, {}, 1, 2.f, x, x, x), "saxpy has 4 parameters, and was given 5");
  REFUSED(launch(saxpy, {}, 1, 2.0, x, x), "parameter 2 of saxpy has 4 bytes, and was given 8");
  REFUSED(launch(saxpy, {}, x.size(), 2.f, x, x), "parameter 1 of saxpy has 4 bytes, and was given 8");
  REFUSED(launch(kernel("nothing"), {}, 1), "nothing has 0 parameters");
  REFUSED(launch(saxpy, {.shared_bytes = 1L << 32}, 1, 2.f, x, x), "shared memory of");
  FAILS(launch(Kernel{}, {}), "", CUDA_ERROR_INVALID_HANDLE, "empty");
  CHECK(launches.calls == 0);
  FAILS(launch(saxpy, {.block = 2048}, 1, 2.f, x, x), "cuLaunchKernel", CUDA_ERROR_INVALID_VALUE,
        "launching saxpy as 1 x 1 x 1 blocks of 2048 x 1 x 1 threads");
  FAILS(launch(saxpy, {.grid = (1L << 32) + 1}, 1, 2.f, x, x), "cuLaunchKernel", CUDA_ERROR_INVALID_VALUE,
        "4294967295 x 1");
  FAILS(launch(saxpy, {.block = {1, -1}}, 1, 2.f, x, x), "cuLaunchKernel", CUDA_ERROR_INVALID_VALUE,
        "1 x 4294967295");
}

TEST_CASE(
    "a launch on the default stream finds its context, however the current one has changed since the last") {
  const Context other = *Context::create(*Device::at(0));
  const Kernel add = kernel("add");
  const auto buffer = counting_buffer(1);
  const auto launches = SPY(table().LaunchKernel);
  for (CUcontext current : {primary().raw(), primary().raw(), other.raw(), primary().raw(), CUcontext{}}) {
    table().CtxSetCurrent(current);
    OK(launch(add, {}, buffer, 1, 1));
    CHECK(launches.context == primary().raw());
    CHECK(current_raw() == current);
  }
  CHECK(*buffer.to_vector() == Ints{5});
}

TEST_CASE("a kernel's attributes are read and set, and govern its launches and occupancy") {
  const Kernel report = *Module::load_file(primary(), built_file("kernels.fatbin"))->kernel("report_shape");
  const auto shape = *DeviceBuffer<unsigned>::allocate(primary(), 7);
  CHECK(Kernel::borrow(primary(), report.raw())->name() == "report_shape");
  CHECK(*report.get(attribute::ptx_architecture) == 90);
  CHECK(!launch(report, {.shared_bytes = 60'000}, shape));
  OK(report.set(attribute::max_dynamic_shared_bytes, 60'000));
  OK(report.set_cache_preference(CU_FUNC_CACHE_PREFER_SHARED));
  OK(launch(report, {.shared_bytes = 60'000}, shape));
  CHECK(shape.to_vector()->back() == 60'000);
  REFUSED(report.set(attribute::max_dynamic_shared_bytes, 1L << 32), "out of range");

  const Occupancy best = *report.best_occupancy();
  CHECK(best.block_size <= *report.get(attribute::max_block_size));
  CHECK(best.grid_size == *report.blocks_per_multiprocessor(best.block_size) * *primary().multiprocessors());
  const std::size_t room = *report.available_shared_bytes(32, 8);
  CHECK(*report.blocks_per_multiprocessor(32, room - 1024) == 8);
  CHECK(*report.blocks_per_multiprocessor(32, room + 1024) < 8);
}

TEST_CASE("launch attributes reach the driver") {
  const Stream stream = *Stream::create(primary());
  const auto buffer = counting_buffer(64);
  const int priority = primary().priority_range()->greatest;
  const LaunchConfig config{
      .block = 64,
      .stream = stream,
      .attributes{launch_attribute::priority(priority), launch_attribute::persisting(buffer, 0.5),
                  launch_attribute::shared_carveout_percent(25),
                  launch_attribute::programmatic_serialization()}};
  const Graph graph = *Graph::capture(stream, [&] { return launch(kernel("add"), config, buffer, 64, 1); });
  const auto kept = [&](CUlaunchAttributeID id) {
    CUlaunchAttributeValue value{};
    CHECK(table().GraphKernelNodeGetAttribute(graph.nodes()->front(), id, &value) == CUDA_SUCCESS);
    return value;
  };
  CHECK(kept(CU_LAUNCH_ATTRIBUTE_PRIORITY).priority == priority);
  CHECK(kept(CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW).accessPolicyWindow.num_bytes == 256);
  CHECK(kept(CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT).sharedMemCarveout == 25);
  OK(launch(kernel("add"), config, buffer, 64, 1));
  CHECK(*buffer.to_vector() == counting(64, 1));
}

TEST_CASE("the blocks of a cooperative launch wait for each other") {
  const auto buffer = counting_buffer(4);
  OK(launch(kernel("rotate_blocks"), {.grid = 4, .cooperative = true}, buffer));
  CHECK(*buffer.to_vector() == Ints{1, 2, 3, 0});
  FAILS(launch(kernel("rotate_blocks"), {.grid = 1 << 20, .cooperative = true}, buffer), "cuLaunchKernelEx",
        CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "rotate_blocks");
}

TEST_CASE("blocks are launched in clusters, from a stream and from a graph") {
  SKIP_UNLESS(*primary().device()->get(attribute::has_clusters), "clusters");
  const Kernel ranks = kernel("cluster_ranks");
  const auto out = counting_buffer(6);
  OK(launch(ranks, {.grid = 6, .cluster = 3}, out));
  CHECK(*out.to_vector() == Ints{0, 1, 2, 0, 1, 2});

  Graph graph = *Graph::create(primary());
  OK(graph.add(*Operation::launch(ranks, {.grid = 6, .cluster = 2}, out)));
  OK(graph.instantiate()->launch());
  CHECK(*out.to_vector() == Ints{0, 1, 0, 1, 0, 1});
  CHECK(*ranks.max_cluster_size({.grid = 64}) == 8);
  CHECK(*ranks.max_active_clusters({.grid = 64, .cluster = 2}) >
        *ranks.max_active_clusters({.grid = 64, .cluster = 8}));
}

TEST_SUITE_END;
