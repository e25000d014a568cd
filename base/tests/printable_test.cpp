#include "base/text/printable.hpp"

#include <doctest/doctest.h>

using namespace opencudart;

TEST_CASE("text from a program cannot steer a terminal") {
  CHECK(printable("a\x1b[2J\n\x7f|\xc3\x9b") == "a\\x1b[2J\\x0a\\x7f|\xc3\x9b");
  CHECK(printable("\xc2\x9b|\x9b|\xe2\x80\xae") == "\\x9b|\\x9b|\\u202e");
  CHECK(printable("abcdef", 3) == "abc...");
  CHECK(escaped("say \"hi\"", "\"") == "say \\x22hi\\x22");
}

TEST_CASE("only a C++ name is demangled") {
  CHECK(demangled("_Z5scalePfi") == "scale(float*, int)");
  CHECK(demangled("f") == "f");
  CHECK(demangled("_Znonsense") == "_Znonsense");
}
