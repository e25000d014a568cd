// Fat binaries, sound and damaged.
#include "cpu_driver/ptx/images/container.hpp"

#include <doctest/doctest.h>

#include <array>

#include "base/binaries/fat_binary.hpp"
#include "cpu_driver/ptx/images/assembler_options.hpp"
#include "cpu_driver/ptx/tests/fat_binaries.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"

using namespace opencudart;
using namespace opencudart::cpu;
using namespace testing;
using Texts = std::vector<std::string>;

namespace {

Texts unpacked(const std::string& image, int capability = 90) {
  return ptx::unpack(image.data(), image.size(), capability).modules;
}

Refusal refusal(const std::string& image, int capability = 90) {
  return refusal_of([&] { unpacked(image, capability); });
}

}  // namespace

TEST_CASE("PTX comes out of each kind of compression") {
  const std::string text = ptx_header + std::string(500, ' ');
  for (const Flags flags : {plain, lz4, zstd})
    CHECK(unpacked(container(entry(text, 90, flags))) == Texts{text});
}

TEST_CASE("the highest target that the device can run is chosen") {
  const std::string image =
      container(entry("cubin", 86, plain, cubin_kind) + entry("90a", 90, one_architecture) + entry("75", 75) +
                entry("100", 100) + entry("90", 90) + entry("80", 80));
  CHECK(unpacked(image, 90) == Texts{"90a"});
  CHECK(unpacked(image, 99) == Texts{"90"});
  CHECK(unpacked(image, 89) == Texts{"80"});
  CHECK(unpacked(image, 75) == Texts{"75"});
  const std::string exact = container(entry("90a", 90, one_architecture));
  CHECK(unpacked(exact, 90) == Texts{"90a"});
}

TEST_CASE("where no PTX suits the device, the oldest that is portable is chosen, or else any") {
  const std::string special = entry("90a", 90, one_architecture);
  CHECK(unpacked(container(special), 100) == Texts{"90a"});
  CHECK(unpacked(container(entry("120", 120) + special + entry("100", 100)), 86) == Texts{"100"});
}

TEST_CASE("the assembler's options say whether it may fuse") {
  for (const char* options : {"", "-O1 ", " --fmad true ", "-O0 -O3", "--generate-line-info", "-Ofc mid"})
    CHECK_MESSAGE(ptx::allows_contraction(options), options);
  for (const char* options : {" --fmad false ", "-fmad=false", "-v -O0", "-O 0", "--opt-level=0",
                              " -g --return-at-end", "--Ofast-compile=max"})
    CHECK_MESSAGE(!ptx::allows_contraction(options), options);
}

TEST_CASE("a section's images are listed, past padding and unknown kinds") {
  const std::string ptx_88 = patched(entry("text", 90, one_architecture), 24, uint32_t{0x0008'0008});
  const std::string section = container(entry("cubin", 86, plain, cubin_kind) + entry("lto", 86, plain, 8)) +
                              std::string(8, '\0') + container(ptx_88);
  CHECK(list_images(section) == std::vector<FatBinaryImage>{{false, 86}, {true, 90, "a", 88}});
  CHECK(refusal_of([&] { (void)list_images(section + "junk"); }).code == CUDA_ERROR_INVALID_IMAGE);
}

TEST_CASE("an image without PTX says how to get some") {
  for (const auto& [image, advice] : {std::pair{container(entry("cubin", 86, plain, cubin_kind)),
                                                "-gencode arch=compute_86,code=compute_86"},
                                      {"\177ELF\2\1", "compile it under `opencudart run --cpu`"}}) {
    CHECK(refusal(image, 86).code == CUDA_ERROR_NO_BINARY_FOR_GPU);
    CHECK(refusal(image, 86).message.find(advice) != std::string::npos);
  }
}

TEST_CASE("a wrapper of separately compiled code gives each object's PTX") {
  const std::string linked = container(entry("cubin", 90, plain, cubin_kind));
  const std::string first = container(entry("first", 90));
  const std::string second = container(entry("second", 75, zstd));
  const std::array<const char*, 4> objects{first.data(), linked.data(), second.data(), nullptr};
  const struct {
    uint32_t magic;
    uint32_t version;
    const void* container;
    const void* objects;
  } wrapper{0x466243b1, 2, linked.data(), objects.data()};
  CHECK(ptx::unpack(&wrapper, std::nullopt, 90).modules == Texts{"first", "second"});

  // As a file's contents, its pointers would lead anywhere.
  const std::string as_file{reinterpret_cast<const char*>(&wrapper), sizeof wrapper};
  CHECK(ptx::is_wrapper(as_file));
  CHECK(refusal(as_file).code == CUDA_ERROR_INVALID_IMAGE);
}

TEST_CASE("sizes that do not fit are refused") {
  for (const Flags flags : {lz4, zstd}) {
    const std::string image = container(entry(ptx_header, 90, flags));
    for (const std::string& damaged : {
             patched(image, 4, uint16_t{9}),                    // The version.
             patched(image, 6, uint16_t{0}),                    // The header's size.
             patched(image, 8, UINT64_MAX),                     // The entries' size.
             patched(image, first_entry + 4, uint32_t{0}),      // The entry's header.
             patched(image, first_entry + 8, UINT64_MAX - 63),  // Its payload.
             patched(image, first_entry + 16, uint32_t{4000}),  // The compressed size.
             patched(image, first_entry + 16, uint32_t{3}),
             patched(image, first_entry + 56, uint64_t{3}),  // The decompressed size.
             patched(image, first_entry + 56, uint64_t{4000}),
         }) {
      CHECK(refusal(damaged).code == CUDA_ERROR_INVALID_IMAGE);
      CHECK(refusal(damaged).message.starts_with("malformed fat binary: "));
    }
    CHECK(refusal(patched(image, first_entry + 56, uint64_t{1} << 50)).message ==
          "the PTX is larger than the limit of 256 MiB");
    for (size_t size = 0; size < image.size(); ++size) {
      CHECK(refusal(image.substr(0, size)).code == CUDA_ERROR_INVALID_IMAGE);
    }
  }
}
