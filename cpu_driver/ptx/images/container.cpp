// Chooses among a fat binary's entries as a GPU's driver does, and then finds the PTX that stands for the
// choice.
#include "cpu_driver/ptx/images/container.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <tuple>

#include "base/binaries/elf_image.hpp"
#include "base/binaries/fat_binary.hpp"
#include "base/binaries/fat_binary_layout.hpp"
#include "base/binaries/kept_sources.hpp"
#include "base/binaries/load_error.hpp"
#include "cpu_driver/ptx/images/assembler_options.hpp"
#include "cpu_driver/ptx/images/decompress.hpp"
#include "cpu_driver/ptx/images/host_objects.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {
namespace {

constexpr uint32_t elf_magic = 0x464c457f;
constexpr size_t unknown_size = size_t{1} << 40;

using fat_binary::Wrapper;
using Entries = std::vector<FatBinaryEntry>;

// Looks no further than it must, since the size may be unknown.
std::string_view before_nul(std::string_view bytes, size_t most) {
  const std::string_view head = bytes.substr(0, most);
  return head.substr(0, strnlen(head.data(), head.size()));
}

std::string plain_text(std::string_view bytes) {
  const std::string_view text = before_nul(bytes, limits::module_bytes + 1);
  check_module_size(text.size());
  return std::string{text};
}

std::string text_of(const FatBinaryEntry& entry) {
  if (entry.compression == FatBinaryEntry::Compression::none) return plain_text(entry.payload);
  std::string text = decompress(entry);
  text.resize(std::strlen(text.c_str()));
  return text;
}

struct MachineCode {
  struct Source {
    std::string text;
    std::string options;
  };

  std::optional<Cubin> cubin;
  std::vector<Source> sources;  // The PTX that it keeps.
};

bool is_text(std::string_view bytes) {
  return read_at<uint32_t>(bytes) != fat_binary::container_magic && !is_object_or_archive(bytes);
}

MachineCode machine_code_in(std::string_view image, Target target) {
  MachineCode code{read_cubin(image, target)};
  for (const auto& [bytes, options] : sources_kept_in(image)) {
    if (is_text(bytes)) code.sources.push_back({plain_text(bytes), std::string{options}});
  }
  return code;
}

// Nothing for one that is damaged or too large: the PTX can run without it.
MachineCode machine_code_of(const FatBinaryEntry* entry) {
  if (entry == nullptr) return {};
  try {
    return entry->compression == FatBinaryEntry::Compression::none
               ? machine_code_in(entry->payload, entry->target)
               : machine_code_in(decompress(*entry), entry->target);
  } catch (const LoadError&) {
    return {};
  }
}

bool ignores_machine_code() {
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  return forced != nullptr && forced == std::string_view{"1"};
}

// Of the entries that are `eligible`, the one with the greatest `rank`. Null if there is none.
template <typename Eligible, typename Rank>
const FatBinaryEntry* best_of(const Entries& entries, const Eligible& eligible, const Rank& rank) {
  const FatBinaryEntry* best = nullptr;
  for (const FatBinaryEntry& entry : entries) {
    if (eligible(entry) && (best == nullptr || rank(entry) > rank(*best))) best = &entry;
  }
  return best;
}

// The machine code that a GPU would run, in preference to any PTX.
const FatBinaryEntry* native_code(const Entries& entries, int capability) {
  if (ignores_machine_code()) return nullptr;
  return best_of(
      entries,
      [&](const auto& entry) { return !entry.is_ptx && entry.target.machine_code_runs_on(capability); },
      [](const auto& entry) { return entry.target; });
}

// The machine code that is most like what a GPU would make of the PTX.
const FatBinaryEntry* nearest_code(const Entries& entries, int capability) {
  return best_of(
      entries, [](const auto& entry) { return !entry.is_ptx; },
      [&](const auto& entry) {
        return std::tuple{entry.target.capability <= capability,
                          -std::abs(entry.target.capability - capability)};
      });
}

// PTX that is newer than the source of the `native` code would take branches of the program that a GPU does
// not. Where a GPU could run none, the oldest and most portable is likeliest to run here.
const FatBinaryEntry* best_ptx(const Entries& entries, int capability, const std::optional<Cubin>& native) {
  const FatBinaryEntry* suitable = best_of(
      entries, [&](const auto& entry) { return entry.is_ptx && entry.target.ptx_runs_on(capability); },
      [&](const auto& entry) { return std::tuple{native && entry.target <= native->source, entry.target}; });
  if (suitable != nullptr) return suitable;
  return best_of(
      entries, [](const auto& entry) { return entry.is_ptx; },
      [](const auto& entry) {
        return std::tuple{-static_cast<int>(entry.target.features), -entry.target.capability};
      });
}

class Unpacker {
 public:
  explicit Unpacker(int capability) : capability_(capability) {}

  // With -rdc, objects without PTX are left out: only the kernels that need them fail.
  void add_object(std::string_view fat_binary) {
    const Entries entries = read_fat_binary(fat_binary).entries;
    MachineCode code = machine_code_of(native_code(entries, capability_));
    const bool has_native_code = code.cubin.has_value();
    const FatBinaryEntry* ptx = code.sources.empty() ? best_ptx(entries, capability_, code.cubin) : nullptr;
    if (!has_native_code) code = machine_code_of(nearest_code(entries, capability_));
    if (ptx != nullptr) code.sources = {{text_of(*ptx), std::string{ptx->options}}};

    const size_t modules_before = unpacked_.modules.size();
    for (auto& [text, options] : code.sources) add_text(std::move(text), options);
    if (unpacked_.modules.size() == modules_before) return;
    all_assembled_ &= ptx == nullptr || (code.cubin && code.cubin->source == ptx->target);
    const bool is_replaced = has_native_code && ptx != nullptr && !ptx->target.ptx_runs_on(capability_);
    if (code.cubin) take_metadata(std::move(*code.cubin), has_native_code && !is_replaced, is_replaced);
  }

  void add_cubin(std::string_view image) {
    for (const auto& [bytes, options] : sources_kept_in(image)) {
      if (is_text(bytes)) {
        add_text(plain_text(bytes), options);
      } else {
        for (const std::string_view inner :
             is_object_or_archive(bytes) ? fat_binaries_in_objects(bytes) : std::vector{bytes})
          add_object(inner);
      }
    }
    if (unpacked_.modules.empty()) {
      throw LoadError(
          CUDA_ERROR_NO_BINARY_FOR_GPU,
          "the image is a cubin, and the CPU driver runs only PTX: compile it under `opencudart run "
          "--cpu`, which keeps the PTX with it");
    }
    const Target target = target_of_cubin(image);
    if (auto cubin = read_cubin(image, target))
      take_metadata(std::move(*cubin), target.machine_code_runs_on(capability_));
  }

  // Only once objects are linked does a kernel's metadata count what the functions that it calls need.
  void add_linked_code(std::string_view fat_binary) {
    const Entries entries = read_fat_binary(fat_binary).entries;
    const FatBinaryEntry* native = native_code(entries, capability_);
    if (auto cubin = machine_code_of(native != nullptr ? native : nearest_code(entries, capability_)).cubin) {
      take_metadata(std::move(*cubin), native != nullptr);
    }
  }

  Unpacked finish() {
    unpacked_.was_assembled = all_assembled_;
    if (!unpacked_.modules.empty()) return std::move(unpacked_);
    throw LoadError(CUDA_ERROR_NO_BINARY_FOR_GPU,
                    fmt::format("the program holds no PTX, and the CPU driver runs only PTX: add -gencode "
                                "arch=compute_{0},code=compute_{0} to the nvcc command",
                                capability_));
  }

 private:
  void add_text(std::string text, std::string_view options) {
    // NVIDIA's device runtime rests on its driver's private calls. Ours is built in.
    if (text.find("__cuda_syscall_cnp") != std::string::npos) return;
    if (!allows_contraction(options)) forbid_contraction(text);
    unpacked_.modules.push_back(std::move(text));
  }

  void take_metadata(Cubin cubin, bool is_native, bool is_replaced = false) {
    for (auto& [name, metadata] : cubin.kernels) {
      metadata.is_replaced = is_replaced || unpacked_.kernels[name].is_replaced;  // Linked code comes last.
      metadata.is_native = is_native;
      unpacked_.kernels.insert_or_assign(name, metadata);
    }
  }

  int capability_;
  Unpacked unpacked_;
  bool all_assembled_ = true;
};

Unpacked unpack_fat_binary(std::string_view bytes, int capability) {
  Unpacker unpacker{capability};
  unpacker.add_object(bytes);
  return unpacker.finish();
}

Unpacked unpack_cubin(std::string_view bytes, int capability) {
  Unpacker unpacker{capability};
  unpacker.add_cubin(bytes.substr(0, ElfImage::declared_size(bytes)));
  return unpacker.finish();
}

Unpacked unpack_wrapper(const Wrapper& wrapper, int capability) {
  if (wrapper.version != 1 && wrapper.version != 2) {
    malformed_fat_binary(fmt::format("unknown wrapper version {}", wrapper.version));
  }
  if (wrapper.container == nullptr) malformed_fat_binary("the wrapper points to nothing");
  const std::string_view whole{wrapper.container, unknown_size};
  if (wrapper.version == 1 || wrapper.unlinked == nullptr || *wrapper.unlinked == nullptr) {
    return unpack_fat_binary(whole, capability);
  }
  Unpacker unpacker{capability};
  for (const char* const* next = wrapper.unlinked; *next != nullptr; ++next) {
    unpacker.add_object({*next, unknown_size});
  }
  unpacker.add_linked_code(whole);
  return unpacker.finish();
}

Wrapper wrapper_at(const void* image) {
  Wrapper wrapper;
  std::memcpy(&wrapper, image, sizeof wrapper);
  return wrapper;
}

}  // namespace

Unpacked unpack(const void* image, std::optional<size_t> size, int capability) {
  if (image == nullptr) throw LoadError(CUDA_ERROR_INVALID_VALUE, "the image is null");
  const std::string_view bytes{static_cast<const char*>(image), size.value_or(unknown_size)};
  uint32_t magic = 0;  // No magic number holds a NUL, and short text must not be read past its own.
  before_nul(bytes, sizeof magic).copy(reinterpret_cast<char*>(&magic), sizeof magic);
  switch (magic) {
    case fat_binary::wrapper_magic:
      if (size) malformed_fat_binary("it is a wrapper, whose pointers mean nothing outside its program");
      return unpack_wrapper(wrapper_at(image), capability);
    case fat_binary::container_magic: return unpack_fat_binary(bytes, capability);
    case elf_magic: return unpack_cubin(bytes, capability);
    default: break;
  }
  std::string text = plain_text(bytes);
  if (text.find(".version") == std::string::npos) {
    throw LoadError(CUDA_ERROR_INVALID_IMAGE, "the image is neither a fat binary nor PTX");
  }
  return {{std::move(text)}, true};
}

bool is_wrapper(std::string_view bytes) {
  return bytes.size() >= sizeof(Wrapper) && wrapper_at(bytes.data()).magic == fat_binary::wrapper_magic;
}

}  // namespace opencudart::cpu::ptx
