#include <doctest/doctest.h>

#include <random>

#include <algorithm>
#include <utility>
#include "base/binaries/elf_file.hpp"
#include "base/binaries/image_size.hpp"
#include "base/files/read_file.hpp"

using namespace opencudart;

TEST_CASE("a program's own tables are read") {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it would throw, and so fail the test.
  const ElfFile self = ElfFile::open("/proc/self/exe").value();
  CHECK(self.is_for_this_processor());
  CHECK(std::ranges::count(self.needed_libraries(), "libc.so.6") == 1);
  CHECK(self.imports().contains("mmap"));
  CHECK(self.section(".interp").starts_with("/lib"));
  CHECK(self.section(".bss").empty());
  CHECK(self.section("no such section").empty());
}

TEST_CASE("what is not an ELF file does not open") {
  for (const char* path : {"/", "/dev/null", "/no/such/file", __FILE__}) CHECK_FALSE(ElfFile::open(path));
}

TEST_CASE("a damaged image gives only views of its own bytes") {
  std::string bytes = read_file("/proc/self/exe");
  REQUIRE(declared_size(bytes) == bytes.size());
  const size_t table = ElfImage{bytes}.header().e_shoff;
  std::mt19937 random{1};
  size_t views = 0;
  for (int round = 0; round < 300; ++round) {
    // Damage builds up in the table of sections, and is undone in the header.
    bytes[table + random() % (bytes.size() - table)] = static_cast<char>(random());
    char& in_header = bytes[random() % sizeof(Elf64_Ehdr)];
    const char before = std::exchange(in_header, static_cast<char>(random()));
    const ElfImage image{bytes};
    const Elf64_Shdr symbols = image.section_of_type(SHT_DYNSYM);
    for (const std::string_view view : {image.contents(symbols), image.name_in(symbols, random() % 100)}) {
      if (view.empty()) continue;
      ++views;
      CHECK((view.data() >= bytes.data() && view.data() + view.size() <= bytes.data() + bytes.size()));
    }
    in_header = before;
  }
  CHECK(views > 50);
}
