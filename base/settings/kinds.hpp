// The kinds of value that a setting can have. Each parses text as people type it: any letter case, and spaces
// around it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace opencudart::settings {

std::string_view trimmed(std::string_view text);

// Trimmed, and in lower case.
std::string folded(std::string_view text);

// The trimmed pieces between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Of a file to read.
struct Path {
  using Value = std::string;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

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

enum class OutputFormat { trace, report, timeline, coverage, sarif };

// Lines can go among others. The rest are rewritten in place.
constexpr bool is_made_of_lines(OutputFormat format) { return format <= OutputFormat::report; }

constexpr const char* noun_for(OutputFormat format) {
  return std::array{"trace", "report", "timeline", "coverage report",
                    "SARIF log"}[static_cast<size_t>(format)];
}

// Where an output goes. A switch's words are never a file's name: on is stderr, and off is nowhere.
struct Destination {
  enum class Place { nowhere, standard_error, standard_output, file };
  struct Value {
    Place place = Place::standard_error;
    std::string path;
  };
  OutputFormat format;

  [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
  [[nodiscard]] std::string expected() const;
};

struct Switch {
  using Value = bool;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

// Off is 0.
struct Count {
  using Value = int;
  int least;
  int most;

  [[nodiscard]] std::optional<Value> parse(std::string_view text) const;
  [[nodiscard]] std::string expected() const;
};

// What runs the CPU driver's kernels.
struct EngineName {
  enum class Value { tiered, interpreter, compiler };

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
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
    bool repeats = false;  // Every later call fails too.
    std::string error;     // Empty for one that fits the function.
  };
  using Value = std::vector<Failure>;

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

// Whether the text is a switch's word for off, and stands for no value at all in a setting of this kind.
template <typename Kind>
bool leaves_unset(const Kind& /*kind*/, std::string_view text) {
  if (std::is_same_v<Kind, Size> && Size::parse(text)) return false;  // 0 is a size.
  constexpr bool may_be_unset = std::is_same_v<Kind, Path> || std::is_same_v<Kind, PathOr> ||
                                std::is_same_v<Kind, Size> || std::is_same_v<Kind, NameFilter> ||
                                std::is_same_v<Kind, Failures>;
  return may_be_unset && Switch::parse(text) == false;
}

}  // namespace opencudart::settings
