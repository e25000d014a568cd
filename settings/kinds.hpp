// The kinds of value that a setting can have. Each parses text as people type it: any letter case, and spaces
// around it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opencudart::settings {

std::string_view trimmed(std::string_view text);

// Trimmed, and in lower case.
std::string folded(std::string_view text);

// A file's path, or one keyword in its place.
struct PathOr {
  struct Value {
    bool is_keyword = false;
    std::string path;
  };
  std::string_view keyword;

  [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
  [[nodiscard]] std::string expected() const;
};

struct Path {
  using Value = std::string;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

struct Switch {
  using Value = bool;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

struct Count {
  using Value = int;
  int least;
  int most;

  [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
  [[nodiscard]] std::string expected() const;
};

// A compute capability (8.6, 86, sm_86, compute_86), as major * 10 + minor.
struct Capability {
  using Value = int;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

// A number of bytes. As on a graphics card's box, every unit is a power of 1024: 2G, 2GB and 2GiB are one
// size.
struct Size {
  using Value = std::uint64_t;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

// A choice among function names, such as "memcpy, launch" or "!cudaGet*".
struct NameFilter {
  struct Value {
    std::vector<std::string> wanted;  // Shell patterns. None means every name.
    std::vector<std::string> unwanted;

    [[nodiscard]] bool admits(std::string_view name) const;
  };

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

// Calls to fail, each FUNCTION[:N[+][:ERROR]]. Whether the names exist is for the reader to judge.
struct Failures {
  struct Failure {
    std::string function;
    int nth = 1;
    bool onward = false;  // Every later call fails too.
    std::string error;    // Empty for one that fits the function.
  };
  using Value = std::vector<Failure>;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

}  // namespace opencudart::settings
