#include "takeover/inspect/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/arch/linked_code.hpp"
#include "base/settings/cuda_names.hpp"
#include "base/settings/driver_choice.hpp"
#include "base/settings/settings.hpp"
#include "base/text/cuda_version.hpp"
#include "takeover/inspect/linkage.hpp"

namespace opencudart::takeover {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view link_shared =
    "link it to the shared runtime: nvcc -cudart shared or, in CMake, CMAKE_CUDA_RUNTIME_LIBRARY=Shared and "
    "CUDA::cudart in place of CUDA::cudart_static";

// A library's _init tells us that it is about to start: see load/hooks.cpp.
bool announces_its_start(const ElfFile& file) {
  const uint64_t usual = file.image().section(".init").sh_addr;
  const uint64_t first = file.dynamic_value(DT_INIT);
  return first != 0 && (usual == 0 || usual == first);
}

// The entry points whose use NVIDIA has not published, that the file calls. Bindings for other languages call
// them only if their users do, and have no GPU code.
std::set<std::string_view> private_functions_called(const ElfFile& file, const FoundRuntime& runtime) {
  constexpr auto undeclared =
      std::to_array<std::string_view>({"cudaGetExportTable", "__cudaGetProcAddress", "__cudaRegisterHostVar",
                                       "__cudaRegisterUnifiedTable", "cudaSubgrid"});
  std::vector<const EntryPoint*> wanted;
  for (const EntryPoint& entry : runtime.entry_points) {
    if (std::ranges::any_of(undeclared, [&](std::string_view name) { return entry.name.starts_with(name); }))
      wanted.push_back(&entry);
  }
  std::set<std::string_view> called;
  if (file.section(".nv_fatbin").empty()) return called;
  for (const ElfFile::Segment& code : file.code()) {
    arch::for_each_call(code.bytes, [&](uint64_t offset) {
      for (const EntryPoint* entry : wanted) {
        if (entry->address == code.address + offset) called.insert(entry->name);
      }
    });
  }
  return called;
}

// cudaGetExportTable also gives the driver's tables, which ours passes on. cuBLAS and its like ask it for the
// runtime's own, also from their archives. A library that calls it may be one of NVIDIA's that we do not
// know.
std::optional<Obstacle> need_of_private_parts(const ElfFile& file, const FoundRuntime& runtime) {
  constexpr const char* advice = "Link it to the shared forms of NVIDIA's libraries.";
  std::set<std::string_view> called = private_functions_called(file, runtime);
  const std::string_view library =
      called.contains("cudaGetExportTable") ? nvidias_library_named_in(file) : "";
  if (!library.empty())
    return Obstacle{
        fmt::format("it holds NVIDIA's lib{}, which needs that runtime's private tables", library), advice};
  if (file.is_program()) called.erase("cudaGetExportTable");
  if (called.empty()) return std::nullopt;
  return Obstacle{fmt::format("it calls {}, which is private to NVIDIA", *called.begin()), advice};
}

std::optional<Obstacle> lack_of_functions(const ElfFile& ours, const FoundRuntime& runtime,
                                          bool is_shared_runtime) {
  const std::set<std::string> functions = ours.exports();
  const auto lacking = std::ranges::find_if(
      runtime.entry_points, [&](const EntryPoint& entry) { return !functions.contains(entry.name); });
  if (lacking == runtime.entry_points.end()) return std::nullopt;
  return Obstacle{
      fmt::format("it is newer than this opencudart, which lacks {}{}", lacking->name,
                  is_shared_runtime ? ", so code that opens it by its path is not served" : ""),
      fmt::format("Use an opencudart that was built with {} or later.",
                  runtime.release == 0 ? "that release" : "CUDA " + cuda_version_text(runtime.release))};
}

// Fills in the plan's runtimes on its way.
std::optional<Obstacle> find_obstacle(const ElfFile& file, const fs::path& installation,
                                      std::string_view flag, Plan& plan) {
  if (settings::peek(settings::no_takeover).value_or(false))
    return Obstacle{"takeover is turned off", fmt::format("Leave out {}.", settings::no_takeover.flag)};
  const auto ours = ElfFile::open(our_runtime(installation, plan.major));
  if (!ours) return Obstacle{"this opencudart has none for that version", missing_major_advice(plan.major)};
  if (file.is_linked_statically())
    return Obstacle{"it is a fully static program, which can load nothing of ours",
                    "Link it without -static."};
  if (!file.is_program() && !announces_its_start(file)) return started_unseen();

  plan.runtimes = find_runtimes(file, plan.major, KnownReleases{installation});
  if (plan.runtimes.empty()) {
    return Obstacle{"it is of no release that opencudart knows, and has no whole table of symbols",
                    fmt::format("Run `opencudart add-release VERSION libcudart_static.a` on the toolkit that "
                                "built it, or do not strip it, or {}.",
                                link_shared)};
  }
  for (const FoundRuntime& runtime : plan.runtimes) {
    if (auto obstacle = need_of_private_parts(file, runtime)) return obstacle;
    // Few programs call the newest functions, so where the run would have to stop, it stops only at one.
    if (auto obstacle =
            flag.empty() ? lack_of_functions(*ours, runtime, plan.is_shared_runtime) : std::nullopt)
      return obstacle;
  }
  return std::nullopt;
}

}  // namespace

fs::path our_runtime(const fs::path& installation, int major) {
  return installation / std::to_string(major) / "libcudart.so";
}

std::optional<Plan> plan_for(const ElfFile& file, const fs::path& installation, std::string_view flag) {
  const auto [kind, major] = linkage_of(file);
  const bool is_shared_runtime = kind == Linkage::Kind::is_a_runtime &&
                                 (major_of_nvidias(file) || !exists(our_runtime(installation, major)));
  if (kind != Linkage::Kind::nvidias_inside && !is_shared_runtime) return std::nullopt;
  Plan plan{major, is_shared_runtime};
  plan.obstacle = find_obstacle(file, installation, flag, plan);
  return plan;
}

std::string_view flag_that_needs_our_runtime(bool has_interposer) {
  using namespace settings;
  if (cpu_driver_is_chosen()) return "--cpu";
  const auto is_reached = [&](const Failures::Failure& failure) {
    return has_interposer && !folded(manual_name(failure.function)).starts_with("cuda");
  };
  if (!std::ranges::all_of(peek(fail).value_or(Failures::Value{}), is_reached)) return fail.flag;
  if (has_interposer) return {};
  if (peek(memory_limit)) return memory_limit.flag;
  return peek(leaks_exit_code).value_or(0) != 0 ? leaks_exit_code.flag : "";
}

Obstacle started_unseen() {
  return {"it starts without the usual call to __gmon_start__, which is opencudart's moment to take it over",
          fmt::format("Link it without -nostartfiles and -init, and the program without -pg, or {}.",
                      link_shared)};
}

std::string message_for(std::string_view file, const Plan& plan, const Obstacle& obstacle,
                        std::string_view flag) {
  return fmt::format("{}{} {} NVIDIA's CUDA {} runtime: {}. {}",
                     flag.empty() ? "" : fmt::format("{} cannot hold, since ", flag), file,
                     plan.is_shared_runtime ? "stays" : "keeps", plan.major, obstacle.reason,
                     obstacle.advice);
}

std::string missing_major_advice(int major) {
  if (major != 12 && major != 13) return "Rebuild it with CUDA 12 or 13.";
  return fmt::format("Install a package of opencudart, or build it with CUDA {}'s headers too.", major);
}

}  // namespace opencudart::takeover
