// Tells an earlier output of ours from a file of the user's, which must never be written to.
#pragma once

#include <string>
#include <string_view>

#include "base/settings/kinds.hpp"

namespace opencudart::settings {

inline constexpr std::string_view timeline_opening = R"({"traceEvents":[)";
inline constexpr std::string_view timeline_closing = "\n],\"otherData\":{\"writer\":\"opencudart\"}}\n";
inline constexpr std::string_view coverage_opening = "TN:opencudart\n";
inline constexpr std::string_view sarif_opening =
    R"({"version":"2.1.0","runs":[{"tool":{"driver":{"name":"opencudart")";

// `%p` is the process id, and `%%` a percent sign.
std::string expand_file_name(std::string_view name);

// A file's start shows whether it may be added to. Only the whole of it shows whether it may be emptied.
enum class Extent { start, whole };

// Why that output must not go to the file, as in "is a folder", or nothing if it may.
std::string obstacle_to_output(const std::string& path, OutputFormat format, Extent extent);

}  // namespace opencudart::settings
