// The parsers on inputs made or spoiled at random, from fixed seeds.
#include <doctest/doctest.h>

#include <array>
#include <fstream>
#include <random>

#include "cpu_driver/ptx/images/container.hpp"
#include "cpu_driver/ptx/tests/fat_binaries.hpp"
#include "cpu_driver/ptx/tests/properties.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"

using namespace opencudart;
using namespace opencudart::cpu;
using namespace testing;

namespace {

const std::string& specimen() {
  static const std::string text{std::istreambuf_iterator<char>{std::ifstream{SPECIMEN}.rdbuf()}, {}};
  return text;
}

// Changes a byte, or drops, repeats or moves a stretch.
std::string spoiled(std::string bytes, std::minstd_rand& random) {
  for (auto changes = 1 + random() % 3; changes > 0; --changes) {
    const size_t at = random() % bytes.size();
    const std::string stretch = bytes.substr(random() % bytes.size(), random() % 24);
    switch (random() % 4) {
      case 0: bytes[at] = static_cast<char>(random()); break;
      case 1: bytes.erase(at, stretch.size()); break;
      case 2: bytes.insert(at, stretch); break;
      default: bytes.replace(at, stretch.size(), stretch);
    }
  }
  return bytes;
}

// Both outcomes must be common, or the inputs are not reaching the parser's depths.
void check_spoiled(const std::string& sound, bool (*check)(std::string_view)) {
  constexpr int rounds = 3000;
  REQUIRE(check(sound));
  int accepted = 0;
  for (int seed = 1; seed <= rounds; ++seed) {
    CAPTURE(seed);
    std::minstd_rand random(seed * 7919UL);
    accepted += check(spoiled(sound, random)) ? 1 : 0;
  }
  CHECK(accepted > rounds / 20);
  CHECK(accepted < rounds - rounds / 20);
  for (size_t size = 0; size < sound.size(); ++size) check(sound.substr(0, size));
}

}  // namespace

TEST_CASE("spoiled PTX is refused with its line, or parses soundly") {
  check_spoiled(specimen(), [](std::string_view text) { return check_ptx(text); });
}

TEST_CASE("a spoiled fat binary is refused, or unpacks soundly") {
  for (const Flags flags : {plain, lz4, zstd}) {
    check_spoiled(
        container(entry("cubin", 90, plain, cubin_kind) + entry(specimen().substr(0, 300), 80, flags)),
        check_fat_binary);
  }
}

TEST_CASE("spacing, comments and line ends do not change what PTX means") {
  constexpr std::array gaps{" ", "\t", "\r\n", "  /* { \" ; \n */ ", " // } /* \"\n"};
  const std::string plain_text = specimen().substr(specimen().find(".version"));
  std::string expected;
  REQUIRE(check_ptx(plain_text, &expected));
  for (int seed = 1; seed <= 100; ++seed) {
    CAPTURE(seed);
    std::minstd_rand random(seed * 7919UL);
    std::string text;
    for (const char c : plain_text) {
      text += c;
      if (std::string_view{";,({["}.find(c) != std::string_view::npos) text += gaps[random() % gaps.size()];
    }
    std::string seen;
    CHECK(check_ptx(text, &seen));
    CHECK(seen == expected);
  }
}

TEST_CASE("of any entries, the newest PTX that the device runs, or else the oldest, comes out whole") {
  for (int seed = 1; seed <= 300; ++seed) {
    CAPTURE(seed);
    std::minstd_rand random(seed * 7919UL);
    std::string entries;
    std::vector<std::string> expected;
    for (uint32_t architecture = 70; architecture < 110; architecture += 1 + random() % 15) {
      const std::string text = specimen().substr(random() % 1000, random() % 1000);
      const bool is_ptx = random() % 2 == 0;
      const std::string made =
          entry(text, architecture, std::array{plain, lz4, zstd}[random() % 3], is_ptx ? 1 : cubin_kind);
      entries.insert(random() % 2 == 0 ? 0 : entries.size(), made);
      if (is_ptx && (architecture <= 90 || expected.empty())) expected = {text};
    }
    const std::string image = container(entries);
    std::vector<std::string> seen;
    const Refusal refusal = refusal_of([&] { seen = ptx::unpack(image.data(), image.size(), 90).modules; });
    CHECK(refusal.code == (expected.empty() ? CUDA_ERROR_NO_BINARY_FOR_GPU : CUDA_SUCCESS));
    CHECK(seen == expected);
  }
}
