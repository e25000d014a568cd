#include "takeover/inspect/release.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>

#include "base/arch/processor.hpp"
#include "base/files/read_file.hpp"

using namespace opencudart;
using namespace opencudart::takeover;

namespace {

// Users keep records of this form.
constexpr std::string_view version_1 =
    "opencudart static runtime 1\nrelease 12.5.82\ncode 64 00000000000000ff\nlandmark 16 000000000000abcd\n"
    "functions 2\ncudaFree 0\ncudaMalloc 48\nrelocations 2\n2 10\n";

}  // namespace

TEST_CASE("a record of the first format is read, and written as it was") {
  const Release release = Release::parse(version_1).value_or(Release{});
  CHECK(release.summary.landmark.checksum == 0xabcd);
  CHECK(release.relocations == std::vector<uint64_t>{2, 12});
  CHECK(release.record() == version_1);
  CHECK(checksum_of("") == 0x2d06800538d394c2);
}

TEST_CASE("a record that is cut short is none") {
  for (size_t size = 0; size < version_1.rfind(' '); ++size)
    CHECK_FALSE(Release::parse(version_1.substr(0, size)));
}

TEST_CASE("the mask covers what a linker may rewrite, and stays within the code") {
  const Release release{.relocations = {2, 14, 900}};
  std::string masked = release.masked("abcdefghijklmnop");
  std::ranges::replace(masked, '\0', '.');
  CHECK(masked == (arch::name == "ARM64" ? "ab....ghijklmn.." : ".......hij......"));
}

TEST_CASE("every record that we ship is whole, and named for its release") {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator{OPENCUDART_RELEASES}) {
    const Release release = Release::parse(read_file(file.path())).value_or(Release{});
    CHECK(release.summary.name == file.path().stem());
    CHECK(release.entry_points.size() > 380);
    ++count;
  }
  CHECK(count >= (arch::name == "ARM64" ? 15 : 21));
}

TEST_CASE("releases' names") {
  CHECK(version_of_release("13.5.76") == 13050);
  CHECK(version_of_release("12.9") == 12090);
  for (const char* bad : {"", "13", "13.", ".5", "13.x", "13.5/..", "999.1", "13.999"})
    CHECK_FALSE(version_of_release(bad));
}
