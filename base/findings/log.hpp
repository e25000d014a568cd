// The file through which the processes under `opencudart check` tell the command what they found. It lasts
// for one run. It starts with a Progress. Each record after that is a line of fields with tabs between them,
// and starts with its letter.
#pragma once

#include <map>
#include <set>

#include "base/findings/finding.hpp"

namespace opencudart::findings {

inline constexpr const char* log_variable = "OPENCUDART_CHECK_LOG";

// `id` is the same in every process.
std::string finding_record(uint64_t id, const Finding& finding, bool is_suppressed);
std::string count_record(uint64_t id, uint64_t more);
std::string unchecked_record(std::string_view what);
inline constexpr std::string_view launch_record = "L\n";

struct Log {
  struct Entry {
    Finding finding;
    bool is_suppressed = false;
    uint64_t count = 0;
  };

  std::vector<Entry> entries;  // In the order of their first records.
  std::set<std::string> unchecked;
  bool has_launches = false;

  static Log parse(std::string_view text);
};

}  // namespace opencudart::findings
