#include "cli/linking.hpp"

#include <fmt/core.h>

#include "cli/failure.hpp"
#include "cli/shell.hpp"

namespace opencudart::cli {

std::string link_flags(const Installation& installation, int major, Library library) {
  const std::string folder = shell_word(installation.runtime_folder(major).native());
  if (library == Library::archive) return fmt::format("-L{} -lcudart_static -ldl -lpthread -lrt", folder);
  return fmt::format("-L{0} -Xlinker -rpath={0} -lcudart", folder);  // nvcc knows no -Wl.
}

int major_to_link(const Installation& installation) {
  constexpr std::string_view label = ", release ";
  for (const std::string& line : output_of({"nvcc", "--version"})) {
    const size_t at = line.find(label);
    if (at == std::string::npos) continue;
    const int major = std::stoi(line.substr(at + label.size()));
    if (installation.majors().contains(major)) return major;
    throw Failure(
        ExitStatus::bad_usage,
        fmt::format("the nvcc on PATH is CUDA {}, and this opencudart serves {}: choose with --cuda", major,
                    installation.describe_majors()));
  }
  return *installation.majors().begin();
}

std::vector<std::string> relink_advice(const Installation& installation, int major,
                                       const std::filesystem::path& file) {
  if (!installation.majors().contains(major)) return {missing_major_advice(major)};
  const std::string folder = installation.runtime_folder(major);
  if (file.native().find("-packages/") != std::string::npos) {  // Python's site-packages or dist-packages.
    return {fmt::format("Build that package from its source, with -L{} first among the linker's flags.",
                        shell_word(folder))};
  }
  const bool is_library = file.filename().native().find(".so") != std::string::npos;
  // CMake puts its flags on a command line as they are, so they need quotes of their own.
  const std::string definition =
      fmt::format("-DCMAKE_{}_LINKER_FLAGS=-L{}", is_library ? "SHARED" : "EXE", shell_word(folder));
  return {
      "Relink it, with one flag added to what built it:",
      fmt::format("  nvcc -L {} {}-o {} ...", shell_word(folder), is_library ? "-shared " : "",
                  shell_word(file.native())),
      fmt::format("  cmake {} ...", shell_word(definition)),
  };
}

std::string missing_major_advice(int major) {
  if (major != 12 && major != 13) return "Rebuild it with CUDA 12 or 13.";
  return fmt::format("Install a package of opencudart, or build it with CUDA {}'s headers too.", major);
}

}  // namespace opencudart::cli
