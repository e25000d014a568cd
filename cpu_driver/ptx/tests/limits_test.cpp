// Small inputs that stand for huge ones are refused by a limit, before they have taken much memory.
#include "cpu_driver/ptx/limits.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/container.hpp"
#include "cpu_driver/ptx/tests/fat_binaries.hpp"
#include "cpu_driver/ptx/tests/refusal.hpp"
#include "cpu_driver/ptx/tests/repeated.hpp"

using namespace opencudart::cpu;
using namespace testing;

namespace {

// Lets the process map only so much more. A sanitizer's allocator maps what it pleases, so there it does
// nothing.
class MemoryCap {
 public:
  explicit MemoryCap([[maybe_unused]] size_t mebibytes) {
    getrlimit(RLIMIT_AS, &before_);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    const rlimit cap{pages * getpagesize() + (mebibytes << 20), before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &cap) == 0);
#endif
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

std::string complaint(const std::string& text) {
  const MemoryCap cap{640};
  const std::string message = refusal_of([&] {
                                const ptx::Module module = ptx::parse_module(ptx_header + text);
                                for (const ptx::Function& function : module.functions)
                                  std::ignore = ptx::parse_body(function);
                              }).message;
  return message.substr(message.find(':') + 1);
}

std::string complaint_in_body(const std::string& text) { return complaint(".entry k() { " + text + " }"); }

// Unchecked, so many of anything would take more than the cap.
constexpr size_t many = 10'000'000;

}  // namespace

TEST_CASE("a function with too much in it is refused under a memory cap") {
  const std::string too_many_statements = " a function has more than 1048576 statements";
  const std::string too_many_operands = " a function has more than 4194304 operands";
  CHECK(complaint_in_body(repeated("a;", many)) == too_many_statements);
  CHECK(complaint_in_body(repeated("{}", many)) == too_many_statements);
  CHECK(complaint_in_body("a " + repeated("1,", many) + "1;") == too_many_operands);
  CHECK(complaint_in_body(".reg .v4 .b32 r<9999999>; a " + repeated("r#,", ptx::limits::registers / 4 + 1) +
                          "1;") == " a function uses more than 1048576 registers");
}

TEST_CASE("what is copied at each use counts at each use") {
  CHECK(complaint_in_body("t: .branchtargets " + repeated("x,", 9999) + "x;" + repeated("brx 0, t;", 9999)) ==
        " a function has more than 4194304 operands");
  CHECK(complaint(".func (" + repeated(".reg .b8 r#,", 9999) + ".reg .b8 r) f() {" + repeated("ret;", 9999) +
                  "}") == " a function has more than 4194304 operands");
}

TEST_CASE("a module with too much in it is refused under a memory cap") {
  const std::string too_many_symbols = " a module has more than 1048576 symbols";
  CHECK(complaint(".global .u8 " + repeated("a,", many) + "a;") == too_many_symbols);
  CHECK(complaint(".global .u8 a[] = {" + repeated("a,", 2 * many) + "a};") == too_many_symbols);
  CHECK(complaint(".global .b128 a[] = {" + repeated("0,", 2 * many) + "0};") ==
        " a module has more than 268435456 bytes of initial values");
}

TEST_CASE("a function just within the limits is parsed") {
  CHECK(complaint_in_body(repeated("a;", ptx::limits::statements - 2)).empty());
}

TEST_CASE("compressed PTX gets no more memory than its size can fill") {
  for (const Flags flags : {lz4, zstd}) {
    const std::string boastful =
        patched(container(entry(ptx_header, 90, flags)), first_entry + 56, ptx::limits::module_bytes);
    const std::string spaces(4 << 20, ' ');
    const std::string honest = container(entry(spaces, 90, flags));
    const MemoryCap cap{16};
    CHECK(refusal_of([&] { std::ignore = ptx::unpack(boastful.data(), boastful.size(), 90); }).message ==
          "malformed fat binary: compressed PTX cannot be as large as it claims");
    CHECK(ptx::unpack(honest.data(), honest.size(), 90).modules.front().size() == spaces.size());
  }
}
