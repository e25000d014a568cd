// ptxas and nvlink are run by many names and paths, but always with this library preloaded. So it works from
// inside them, and nothing need stand in for them on PATH.
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>

#include "base/binaries/kept_sources.hpp"
#include "base/files/read_file.hpp"

#include "takeover/load/cpu/compilers.hpp"
#include "takeover/load/redirect.hpp"

namespace opencudart::takeover {
namespace {

struct Command {
  std::string output = "elf.o";
  std::vector<std::string> words;  // All but the output. Any that names a file may be an input.
};

Command read_command(std::span<char* const> arguments) {
  Command command;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i];
    const std::string_view option = word.substr(0, word.find('='));
    if (option != "-o" && option != "--output-file") {
      command.words.emplace_back(word);
    } else if (option != word) {
      command.output = word.substr(option.size() + 1);
    } else if (++i < arguments.size()) {
      command.output = arguments[i];
    }
  }
  return command;
}

// A pipe or a terminal cannot be read again.
std::string read_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? read_file(path) : "";
}

bool is_ptx(std::string_view text) {
  return text.substr(0, text.find('\0')).find(".version") != std::string_view::npos;
}

// The object files that nvlink reads are left out, since the program itself keeps their code.
void keep_sources(const Command& command) {
  const std::string cubin = read_regular_file(command.output);
  if (!is_cubin(cubin) || !sources_kept_in(cubin).empty()) return;

  std::deque<std::string> files;
  std::vector<KeptSource> sources;
  std::string options;
  for (const std::string& word : command.words) {
    // --input-as-string gives PTX on the command line.
    const std::string& bytes = is_ptx(word) ? word : files.emplace_back(read_regular_file(word));
    if (bytes.empty()) options.append(word) += ' ';
    if (is_ptx(bytes)) sources.push_back({bytes});
    std::ranges::copy(sources_kept_in(bytes), std::back_inserter(sources));
  }
  if (sources.empty()) return;
  for (KeptSource& source : sources) {
    if (source.options.empty()) source.options = options;
  }

  const std::string whole = with_sources(cubin, sources);
  std::FILE* file = std::fopen(command.output.c_str(), "we");
  const bool is_written = file != nullptr && std::fwrite(whole.data(), whole.size(), 1, file) == 1;
  if (file == nullptr || std::fclose(file) != 0 || !is_written)
    stop(fmt::format("cannot write {}: {}", command.output, std::strerror(errno)));
}

void at_exit(int status, void* command) {
  const std::unique_ptr<Command> owned{static_cast<Command*>(command)};
  std::fflush(nullptr);
  if (status == 0) keep_sources(*owned);
}

}  // namespace

void watch_compiler_command(std::span<char* const> arguments) {
  on_exit(at_exit, new Command{read_command(arguments)});
}

}  // namespace opencudart::takeover
