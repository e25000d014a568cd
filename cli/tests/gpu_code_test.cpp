// Which GPU code runs where, on devices and drivers that no test machine has.
#include "cli/doctor/gpu_code.hpp"

#include <doctest/doctest.h>

using namespace opencudart::cli;
using opencudart::FatBinaryImage;

namespace {

FatBinaryImage cubin(int architecture, std::string_view suffix = "") { return {false, architecture, suffix}; }
FatBinaryImage ptx(int architecture, std::string_view suffix = "", int version = 90) {
  return {true, architecture, suffix, version};
}

// Empty if the images run.
std::string advice(const Images& images, int capability, int driver_version = 13000) {
  return obstacle_to(images, {.driver_version = driver_version}, capability)
      .value_or(Incompatibility{})
      .advice;
}

}  // namespace

TEST_CASE("machine code runs on later devices of its own generation") {
  CHECK(advice({cubin(80)}, 86).empty());
  CHECK(advice({cubin(86)}, 80) == "Rebuild it with -arch=sm_80.");
  CHECK(advice({cubin(86)}, 90) == "Rebuild it with -arch=sm_90.");
}

TEST_CASE("PTX runs on any later device, unless it is for one architecture or family") {
  CHECK(advice({cubin(75), ptx(75)}, 120).empty());
  CHECK(advice({ptx(90)}, 89) == "Rebuild it with -arch=sm_89.");
  CHECK(advice({ptx(90, "a")}, 90).empty());
  CHECK(advice({cubin(100, "a"), ptx(100, "a")}, 103) == "Rebuild it with -arch=sm_103.");
  CHECK(advice({ptx(100, "f")}, 103).empty());
  CHECK(advice({ptx(100, "f")}, 120) == "Rebuild it with -arch=sm_120.");
}

TEST_CASE("PTX needs a driver as new as its compiler, and machine code does not") {
  CHECK(advice({ptx(75, "", 92)}, 90) == "Rebuild it with -arch=sm_90, or update the driver to CUDA 13.2.");
  CHECK(advice({ptx(75, "", 92), cubin(90)}, 90).empty());
  CHECK(advice({ptx(75, "", 88)}, 90, 12080).ends_with("CUDA 12.9."));
  CHECK(advice({ptx(75, "", 85)}, 90, 12050).empty());
}
