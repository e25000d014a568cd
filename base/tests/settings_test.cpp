#include "base/settings/settings.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

using namespace opencudart::settings;

TEST_CASE("a keyword is found in any case, and a path keeps its own") {
  const PathOr kind{"cpu"};
  CHECK(kind.parse(" CPU\r").value_or(PathOr::Value{}).is_keyword);
  CHECK(kind.parse(" /My Drivers/CPU ").value_or(PathOr::Value{}).path == "/My Drivers/CPU");
}

TEST_CASE("a switch takes the usual words and nothing else") {
  for (const char* on : {"1", "ON", " True ", "yes"}) CHECK(Switch::parse(on) == true);
  for (const char* off : {"0", "Off", "FALSE", "no\n"}) CHECK(Switch::parse(off) == false);
  for (const char* bad : {"2", "maybe", "o n"}) CHECK(!Switch::parse(bad));
}

TEST_CASE("a count is a whole number inside its limits") {
  const Count kind{1, 64};
  for (const char* four : {"4", " 4 ", "+4", "04"}) CHECK(kind.parse(four) == 4);
  for (const char* bad : {"0", "65", "-1", "4.5", "4 4", "four", "99999999999999"}) CHECK(!kind.parse(bad));
}

TEST_CASE("a capability is read in each of nvcc's spellings") {
  for (const char* text : {"8.6", "8,6", "86", "SM_86", "sm86", " compute_86 "}) {
    CHECK(Capability::parse(text) == 86);
  }
  CHECK(Capability::parse("9") == 90);
  CHECK(Capability::parse("12") == 120);
  CHECK(Capability::parse("sm_121") == 121);
  for (const char* bad : {"3.5", "5.1", "13.0", "8.60", "hopper"}) CHECK(!Capability::parse(bad));
}

TEST_CASE("an unset, blank or bad variable reads as nothing") {
  unsetenv(cpu_devices.variable);
  CHECK(!read(cpu_devices));
  setenv(cpu_devices.variable, "  ", 1);
  CHECK(!read(cpu_devices));
  setenv(cpu_devices.variable, "many", 1);
  CHECK(!read(cpu_devices));
  setenv(cpu_devices.variable, "3", 1);
  CHECK(read(cpu_devices) == 3);
}

TEST_CASE("a size is read as people type it") {
  for (const char* text :
       {"1.5G", "1.5 gb", " 1.5GiB ", "1536M", "1536 Mi", "1572864k", "1610612736", "+1.5 GBytes"}) {
    CHECK(Size::parse(text) == 1536ULL << 20);
  }
  CHECK(Size::parse("512 B") == 512);
  CHECK(Size::parse("2e9") == 2'000'000'000);
  for (const char* bad :
       {"", "G", "1.5", "1,5G", "1,024M", "-1G", "2 gigs", "2ib", "1G2", "nan", "inf", "9999999999T"}) {
    CHECK(!Size::parse(bad));
  }
}

TEST_CASE("a filter takes parts of names, patterns and exclusions") {
  const auto admits = [](const char* filter, const char* name) {
    return NameFilter::parse(filter).value_or(NameFilter::Value{{"nothing"}}).admits(name);
  };
  CHECK(admits("MEMCPY, launch", "cudaMemcpyAsync"));
  CHECK(!admits("MEMCPY, launch", "cudaMalloc"));
  CHECK(admits("cudaStream*", "cudaStreamQuery"));
  CHECK(!admits("*Async", "cudaMemcpy"));
  CHECK(admits("!cudaGet*", "cudaMalloc"));
  CHECK(!admits("device -get", "cudaGetDevice"));
  CHECK(!NameFilter::parse("cuda(Malloc"));
}

TEST_CASE("a failure names a function, and perhaps a count and an error") {
  const auto failures =
      Failures::parse("cudaMalloc : 3+ , cudaFree;cudaMemcpy:2:700").value_or(Failures::Value{});
  REQUIRE(failures.size() == 3);
  CHECK((failures[0].function == "cudaMalloc" && failures[0].nth == 3 && failures[0].repeats));
  CHECK((failures[1].nth == 1 && !failures[1].repeats && failures[1].error.empty()));
  CHECK(failures[2].error == "700");
  for (const char* bad : {",", ":3", "cudaMalloc:0", "cudaMalloc:", "cudaMalloc:x",
                          "cudaMalloc:1:", "a:1:b:c", "cudaMalloc 3"}) {
    CHECK(!Failures::parse(bad));
  }
}
