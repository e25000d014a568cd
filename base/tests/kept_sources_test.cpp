#include "base/binaries/kept_sources.hpp"

#include <doctest/doctest.h>

#include <array>

#include "base/binaries/elf_image.hpp"

using namespace opencudart;

namespace {

// As ptxas lays one out: contents, then the sections' table, then that of the segments, which one covers.
struct SmallCubin {
  Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                    .e_machine = EM_CUDA,
                    .e_phoff = offsetof(SmallCubin, segment),
                    .e_shoff = offsetof(SmallCubin, section),
                    .e_phentsize = sizeof(Elf64_Phdr),
                    .e_phnum = 1,
                    .e_shentsize = sizeof(Elf64_Shdr),
                    .e_shnum = 1};
  std::array<char, 8> code{"machine"};
  Elf64_Shdr section{.sh_offset = offsetof(SmallCubin, code), .sh_size = 7};
  Elf64_Phdr segment{.p_offset = offsetof(SmallCubin, segment), .p_filesz = sizeof(Elf64_Phdr)};
};

const SmallCubin small;
const std::string_view cubin{reinterpret_cast<const char*>(&small), sizeof small};
constexpr std::array sources{KeptSource{"first", "-O0"}, KeptSource{"second"}};

}  // namespace

TEST_CASE("a cubin gives back the sources that it keeps, and its tables still lead to its own parts") {
  const std::string whole = with_sources(cubin, sources);
  const std::vector<KeptSource> kept = sources_kept_in(whole);
  REQUIRE(kept.size() == 2);
  CHECK((kept[0].bytes == "first" && kept[0].options == "-O0"));
  CHECK((kept[1].bytes == "second" && kept[1].options.empty()));

  const ElfImage image{whole};
  CHECK(ElfImage::declared_size(whole) == whole.size());
  CHECK((image.contents(image.section(0)) == "machine"));
  CHECK((image.contents(image.segments().front()) == image.segment_table()));
  CHECK(sources_kept_in(cubin).empty());
}

TEST_CASE("damaged sources never lead outside the cubin") {
  const std::string whole = with_sources(cubin, sources);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    for (const KeptSource& source : sources_kept_in(damaged))
      CHECK(source.options.data() + source.options.size() <= damaged.data() + damaged.size());
    CHECK(sources_kept_in(whole.substr(0, at)).size() % 2 == 0);
  }
}
