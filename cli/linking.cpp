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

}  // namespace opencudart::cli
