#include "cli/doctor/program_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/arch/processor.hpp"
#include "base/binaries/load_error.hpp"
#include "base/text/cuda_version.hpp"
#include "cli/inspect/program.hpp"
#include "takeover/inspect/linkage.hpp"
#include "takeover/inspect/plan.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
using namespace takeover;
namespace {

// With -rdc, the PTX is in the second.
constexpr std::array code_sections{".nv_fatbin", "__nv_relfatbin"};

using Kind = Linkage::Kind;

std::string listed(const std::vector<std::string>& names) {
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

void ProgramCheck::examine(const fs::path& program) {
  report_.heading(program.native());
  if (gains_privileges(program)) {
    report_.problem("it runs with raised privileges, so it ignores preloading and opencudart's settings",
                    {"Use a copy without them, or run it as its owner."});
  }
  if (const auto python = python_environment_of(program)) return examine_python(*python);
  if (const auto interpreter = interpreter_of(program); !interpreter.empty()) {
    return Report::fact("script", fmt::format("for {}; opencudart run serves the programs that it starts",
                                              interpreter.front()));
  }

  const std::optional<ElfFile> file = ElfFile::open(program);
  if (!file || !file->is_for_this_processor()) {
    return report_.problem(
        fmt::format("it cannot be read as a script, or as a program or library for {}", arch::name),
        {"Name the program that you would run."});
  }
  if (file->is_cut_short())
    return report_.problem("it is damaged, or has been cut short", {"Rebuild it, or install it again."});
  examine_file(*file);
  examine_libraries(program);
}

void ProgramCheck::examine_python(const PythonEnvironment& python) {
  Report::fact("Python", python.interpreter);
  if (python.runtimes.empty()) Report::fact("runtime", "none among its packages");
  for (const fs::path& runtime : python.runtimes) {
    const std::optional<int> major = major_of_runtime(runtime.filename().native());
    if (!major) continue;
    Report::fact("runtime", fmt::format("CUDA {}, from {}", *major, runtime.native()));
    const std::optional<ElfFile> file = ElfFile::open(runtime);  // Packages open it by its path.
    if (check_major(*major) && file) predict_takeover(*file);
  }
  for (const fs::path& library : python.frameworks) {
    if (const std::optional<ElfFile> file = ElfFile::open(library)) {
      report_.heading(library.native());
      examine_file(*file);
    }
  }
}

void ProgramCheck::examine_libraries(const fs::path& program) {
  const auto [found, missing] = libraries_of(program);
  for (const std::string& name : missing) {
    if (major_of_runtime(name) || comes_with_cpu_driver(name)) continue;  // run brings these.
    report_.problem(fmt::format("it needs {}, which the loader cannot find", name),
                    {"Install it, or put its folder on LD_LIBRARY_PATH."});
  }
  for (const fs::path& library : found) {
    const std::optional<ElfFile> file = ElfFile::open(library);
    const Kind kind = file ? linkage_of(*file).kind : Kind::none;
    if (!file || kind == Kind::none || kind == Kind::is_a_runtime) continue;
    report_.heading(fmt::format("{}, which it loads", library.lexically_normal().native()));
    examine_file(*file);
  }
}

void ProgramCheck::examine_file(const ElfFile& file) {
  const auto [kind, major] = linkage_of(file);
  const std::optional<int> ours = version_of_ours(file);
  const std::string whose =
      ours ? "opencudart for CUDA " + cuda_version_text(*ours) : fmt::format("NVIDIA's for CUDA {}", major);
  switch (kind) {
    case Kind::none:
      Report::fact("runtime", names_the_runtime(file)
                                  ? "not linked, but named: opencudart run serves dlopen of that name"
                                  : "not linked by this file");
      break;
    case Kind::dynamic:
      Report::fact("runtime", fmt::format("CUDA {}, linked dynamically", major));
      if (check_major(major)) check_imports(file, major);
      break;
    case Kind::ours_inside:
      Report::fact("runtime", whose + ", linked statically");
      check_driver(major);
      break;
    case Kind::nvidias_inside:
      Report::fact("runtime", whose + ", linked statically");
      predict_takeover(file);
      check_driver(major);
      break;
    case Kind::nvidias_library:
      if (comes_with_cpu_driver(file.soname()))
        return Report::fact("library", "on the CPU driver, opencudart's takes its place");
      Report::fact("runtime",
                   "its own: it works beside opencudart, whose diagnostics see its calls to the driver");
      list_gpu_code(file);
      if (machine_.is_cpu)
        report_.problem("this library of NVIDIA's does not run on the CPU driver", {"Use a GPU."});
      return;
    case Kind::is_a_runtime: return Report::fact("runtime", "this file is one: " + whose);
  }
  if (machine_.is_cpu && takeover::holds_static_cufft(file))
    report_.problem("it holds NVIDIA's cuFFT, which does not run on the CPU driver",
                    {"Link it with -lcufft."});

  const Images images = list_gpu_code(file);
  if (images.empty()) return;
  if (machine_.is_cpu && check_on_cpu(file)) return;
  for (const int capability : machine_.capabilities) {
    if (const auto obstacle = obstacle_to(images, machine_, capability)) {
      report_.problem(obstacle->text, {obstacle->advice});
    }
  }
}

// Says whether it has anything that the CPU driver can run.
bool ProgramCheck::check_on_cpu(const ElfFile& file) {
  CpuVerdict verdict;
  for (const char* section : code_sections) try_on_cpu(file.section(section), verdict);
  if (!verdict.unsupported.empty()) {
    report_.problem(
        fmt::format("its kernels use what the CPU driver lacks: {}", fmt::join(verdict.unsupported, ", ")),
        {"A kernel fails only if it reaches one of these. The others run."});
  }
  return verdict.finds_ptx;
}

bool ProgramCheck::comes_with_cpu_driver(const std::string& soname) const {
  return machine_.is_cpu && is_regular_file(installation_.cpu_driver().replace_filename(soname));
}

void ProgramCheck::predict_takeover(const ElfFile& file) {
  const std::string_view flag =
      machine_.is_cpu ? "--cpu" : flag_that_needs_our_runtime(/*has_interposer=*/true);
  const std::optional<Plan> plan = plan_for(file, installation_.folder(), flag);
  if (!plan) return;
  if (const auto& obstacle = plan->obstacle) {
    return report_.problem(fmt::format("opencudart run {}: {}",
                                       flag.empty() ? "will leave that runtime in place"
                                                    : fmt::format("will stop, since {} cannot hold", flag),
                                       obstacle->reason),
                           {obstacle->advice});
  }
  const int release = plan->runtimes.front().release;
  Report::fact("takeover",
               fmt::format("opencudart run takes its place, and knows it {}",
                           release == 0 ? "by its symbols" : "as release " + cuda_version_text(release)));
}

// Says whether the version is installed.
bool ProgramCheck::check_major(int major) {
  check_driver(major);
  if (installation_.majors().contains(major)) return true;
  report_.problem(fmt::format("this opencudart serves {}", installation_.describe_majors()),
                  {missing_major_advice(major)});
  return false;
}

void ProgramCheck::check_driver(int major) {
  if (machine_.driver_version == 0 || machine_.driver_version / 1000 >= major) return;
  report_.problem(fmt::format("the driver is too old for CUDA {}", major),
                  {fmt::format("Update it, or use a build for CUDA {}.", machine_.driver_version / 1000)});
}

void ProgramCheck::check_imports(const ElfFile& file, int major) {
  std::set<std::string> names = file.imports();
  std::erase_if(names, [](const std::string& name) { return !is_api_name(name); });
  const size_t count = names.size();
  for (const std::string& ours : installation_.functions(major)) names.erase(ours);

  Report::fact("imports",
               fmt::format("{} function{}, of which opencudart has {}", count, count == 1 ? "" : "s",
                           names.empty() ? "all" : std::to_string(count - names.size())));
  if (names.empty()) return;
  report_.problem(fmt::format("opencudart lacks {}", fmt::join(names, ", ")),
                  {"Use an opencudart built with a toolkit as new as the program's."});
}

Images ProgramCheck::list_gpu_code(const ElfFile& file) {
  Images images;
  try {
    for (const char* section : code_sections) {
      for (const FatBinaryImage& image : list_images(file.section(section))) images.insert(image);
    }
  } catch (const LoadError& error) {
    report_.problem(error.what(), {"Rebuild it, or install it again."});
    return {};
  }

  std::vector<std::string> code;
  std::vector<std::string> ptx;
  for (const FatBinaryImage& image : images) (image.is_ptx ? ptx : code).push_back(name_of(image));
  Report::fact("GPU code", listed(code));
  if (!images.empty()) Report::fact("PTX", listed(ptx));
  return images;
}

}  // namespace opencudart::cli
