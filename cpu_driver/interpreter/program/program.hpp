// Device code that has been unpacked, parsed and linked: what a CUlibrary or CUmodule holds, apart from any
// context.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/binaries/load_error.hpp"

namespace opencudart::cpu {

// A fat binary wrapper, a fat binary, a cubin (refused) or PTX text. It is needed only during Program::load.
struct Image {
  const void* data = nullptr;
  std::optional<size_t> size;  // Most of the Driver API gives none: then headers and a final NUL are trusted.
  bool optimises = true;       // As the caller's JIT options say. A fat binary has options of its own.
};

using Extent = std::array<uint32_t, 3>;

// A double, so that an extent which has not been checked yet cannot overflow it.
inline double volume(const Extent& extent) { return 1.0 * extent[0] * extent[1] * extent[2]; }

struct KernelParameter {
  uint32_t offset;
  uint32_t size;
};

// What a kernel's declaration says.
struct KernelSignature {
  std::string name;
  std::vector<KernelParameter> parameters;
  uint32_t parameter_bytes = 0;
  int ptx_target = 0;                           // 90 for `.target sm_90`.
  std::optional<Extent> max_block;              // .maxntid
  std::optional<Extent> required_block;         // .reqntid
  std::optional<Extent> required_cluster;       // .reqnctapercluster
  std::optional<uint32_t> most_cluster_blocks;  // .maxclusterrank
  bool needs_cluster = false;                   // .explicitcluster
  bool grid_counts_clusters = false;            // .blocksareclusters
};

// What a kernel's body, and those of the functions it calls, need.
struct KernelResources {
  uint32_t static_shared_bytes = 0;
  uint32_t local_bytes = 0;
  uint32_t constant_bytes = 0;
  int registers = 0;
  // The device's machine code says how many there are. Otherwise they are another GPU's count, or a guess.
  bool registers_are_exact = false;
  bool may_use_heap = false;
  bool may_print = false;
  bool is_empty = false;               // It returns at once.
  bool replaces_machine_code = false;  // A GPU would run code that was compiled for another capability.
  // Why no launch can work, if that is certain. Anything else that cannot run fails the thread that reaches
  // it.
  std::string refusal;
};

struct Variable {
  enum class Kind { global, constant, managed };
  std::string name;
  Kind kind;
  size_t size;
  size_t alignment;
};

// Every member may be called from any thread.
class Program {
 public:
  // Picks each image's PTX for `capability` (major * 10 + minor) and links them all. Throws LoadError.
  [[nodiscard]] static std::shared_ptr<Program> load(std::span<const Image> images, int capability);

  // The PTX that load() would pick from one image, for a caller that must keep it (cuLinkAddData).
  [[nodiscard]] static std::vector<std::string> extract_ptx(const Image& image, int capability);

  // Kernels and variables are named by their index in these lists.
  [[nodiscard]] std::span<const KernelSignature> kernels() const;
  [[nodiscard]] std::span<const Variable> variables() const;
  [[nodiscard]] std::optional<size_t> find_kernel(std::string_view name) const;
  [[nodiscard]] std::optional<size_t> find_variable(std::string_view name) const;

  // Decodes the kernel on first use. Throws LoadError, every time, for a kernel that cannot run.
  [[nodiscard]] const KernelResources& prepare(size_t kernel) const;

  // The instructions that have no form here, and the device runtime's functions that are called. Throws
  // LoadError.
  [[nodiscard]] std::set<std::string> unsupported() const;

  struct Contents;
  explicit Program(std::unique_ptr<Contents> contents);
  ~Program();
  [[nodiscard]] Contents& contents() const { return *contents_; }

 private:
  std::unique_ptr<Contents> contents_;
};

}  // namespace opencudart::cpu
