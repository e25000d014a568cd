// Finds the entry points of NVIDIA's runtime in a program or library.
#pragma once

#include "base/binaries/elf_file.hpp"
#include "takeover/inspect/known_releases.hpp"

namespace opencudart::takeover {

struct FoundRuntime {
  int release = 0;  // As CUDART_VERSION counts. 0 if it was found by its symbols.
  std::vector<EntryPoint> entry_points;
};

// By their checksums or else, for one runtime of a release that is not known, by the file's symbols. Each has
// all of its entry points, in the file's code, with room for a jump.
std::vector<FoundRuntime> find_runtimes(const ElfFile& file, int major, const KnownReleases& known);

// Those of a symbol table's functions that are entry points, by name. None if a jump would not fit into one.
std::vector<EntryPoint> entry_points_among(const ElfImage& image, const Elf64_Shdr& table,
                                           std::vector<Elf64_Sym> functions);

}  // namespace opencudart::takeover
