// Hands images to the engine, and keeps the logs that JIT options ask for.
#include "cpu_driver/modules/image.hpp"

#include <cstring>

#include "base/findings/finding.hpp"
#include "base/text/printable.hpp"
#include "cpu_driver/checkers/checkers.hpp"
#include "cpu_driver/context/devices.hpp"
#include "cpu_driver/core/files.hpp"
#include "cpu_driver/ptx/images/host_objects.hpp"
#include "cpu_driver/ptx/module.hpp"
#include "cpu_driver/streams/scheduler.hpp"

namespace opencudart::cpu {
namespace {

// A linked image is this mark and each input, all ending in NUL, and then one more NUL.
constexpr std::string_view linked_mark = "// opencudart linked PTX";

std::vector<Image> parts_of(const Image& image, const JitOptions& options) {
  const auto* text = static_cast<const char*>(image.data);
  const std::size_t size = image.size.value_or(SIZE_MAX);
  if (size <= linked_mark.size() || std::strncmp(text, linked_mark.data(), linked_mark.size() + 1) != 0)
    return {{image.data, image.size, options.optimises()}};
  std::vector<Image> parts;
  for (std::size_t at = linked_mark.size() + 1; at < size && text[at] != '\0';) {
    const std::size_t length = image.size ? strnlen(text + at, size - at) : std::strlen(text + at);
    parts.push_back({text + at, length, options.optimises()});
    at += length + 1;
  }
  return parts;
}

}  // namespace

JitOptions::JitOptions(unsigned count, const CUjit_option* options, void** values) {
  const auto slots = required(values, count);
  for (std::size_t i = 0; const CUjit_option option : required(options, count)) {
    require(static_cast<unsigned>(option) < CU_JIT_NUM_OPTIONS, "no such JIT option: {}",
            static_cast<int>(option));
    given_[option] = reinterpret_cast<std::size_t>(slots[i]);
    slots_[option] = &slots[i++];
  }
}

bool JitOptions::optimises() const {
  const auto value = [&](CUjit_option option, unsigned absent) {
    return given_.contains(option) ? static_cast<unsigned>(given_.at(option)) : absent;
  };
  return value(CU_JIT_OPTIMIZATION_LEVEL, 4) != 0 && value(CU_JIT_GENERATE_DEBUG_INFO, 0) == 0;
}

bool JitOptions::write_log(CUjit_option buffer, CUjit_option size, std::string_view text) const {
  if (!given_.contains(buffer) || !given_.contains(size)) return false;
  auto* log = reinterpret_cast<char*>(given_.at(buffer));
  const auto capacity = static_cast<unsigned>(given_.at(size));
  if (log == nullptr || capacity == 0) return false;
  const std::size_t length = text.copy(log, capacity - 1);
  log[length] = '\0';
  *slots_.at(size) = reinterpret_cast<void*>(length);
  return true;
}

void report_unrunnable(std::string_view message) {
  const std::string text = escaped(message);
  findings::write_report({.headline = text});
  findings::note_unchecked("Some device code could not run: " + text);
}

void JitOptions::report_success(const Program& program) const {
  std::string information;
  if (given_.contains(CU_JIT_LOG_VERBOSE) && static_cast<int>(given_.at(CU_JIT_LOG_VERBOSE)) != 0) {
    for (const std::string& name : program.unsupported())
      information += fmt::format("unsupported: {}\n", printable(name));
  }
  write_log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, information);
  write_log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, "");
  if (slots_.contains(CU_JIT_WALL_TIME))
    *slots_.at(CU_JIT_WALL_TIME) = nullptr;  // The float 0: nothing is compiled.
}

void JitOptions::report_failure(const LoadError& error) const {
  write_log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
  if (!write_log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error.what()))
    report_unrunnable(error.what());
  refuse(error.code(), "{}", error.what());
}

ProgramPtr load_program(const Image& image, const JitOptions& options) {
  require(image.data != nullptr, "the image is null");
  const Unlocked unlocked;
  try {
    ProgramPtr program = Program::load(parts_of(image, options), architecture().capability);
    checkers::note_loaded(*program);
    options.report_success(*program);
    return program;
  } catch (const LoadError& error) {
    options.report_failure(error);
  }
}

ProgramPtr load_program_file(const char* path, const JitOptions& options) {
  const std::string contents = read_file(path);
  return load_program({contents.data(), contents.size()}, options);
}

namespace {

void add_ptx(const Image& image, std::vector<std::string>& inputs) {
  for (const std::string& text : Program::extract_ptx(image, architecture().capability)) {
    static_cast<void>(ptx::parse_module(text));  // A malformed input is this call's error.
    inputs.push_back(text.substr(0, text.find('\0')));
  }
}

}  // namespace

void Linker::add(const Image& image) try {
  for (const Image& part : parts_of(image, options)) add_ptx(part, inputs);
} catch (const LoadError& error) {
  options.report_failure(error);
}

void Linker::add_objects(std::string_view file) try {
  for (const std::string_view fat_binary : ptx::fat_binaries_in_objects(file)) {
    try {
      add_ptx({fat_binary.data(), fat_binary.size()}, inputs);
    } catch (const LoadError& error) {
      if (error.code() != CUDA_ERROR_NO_BINARY_FOR_GPU) throw;
    }
  }
} catch (const LoadError& error) {
  options.report_failure(error);
}

void Linker::complete() {
  std::string image{linked_mark};
  for (const std::string& input : inputs) image += '\0' + input;
  image.append(2, '\0');
  load_program({image.data(), image.size()}, options);  // Unresolved names are this call's errors.
  product = std::move(image);
}

}  // namespace opencudart::cpu
