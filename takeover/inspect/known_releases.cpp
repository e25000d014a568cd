#include "takeover/inspect/known_releases.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/binaries/bytes.hpp"
#include "base/files/read_file.hpp"

namespace opencudart::takeover {
namespace fs = std::filesystem;
namespace {

constexpr auto landmark_of = [](const auto& record) { return record.summary.landmark.checksum; };

}  // namespace

KnownReleases::KnownReleases(const fs::path& installation) {
  for (const fs::path& folder : {installation / "releases", users_folder()}) {
    std::error_code absent;
    for (const fs::directory_entry& file : fs::directory_iterator{folder, absent}) {
      std::string text = file.is_regular_file(absent) ? read_file(file.path()) : "";
      if (auto summary = Release::parse_summary(text)) records_.push_back({*summary, std::move(text)});
    }
  }
  std::ranges::sort(records_, {},
                    [](const Record& it) { return std::pair{landmark_of(it), it.summary.name}; });
}

fs::path KnownReleases::users_folder() {
  constexpr const char* own = "opencudart/releases";
  if (const char* data = secure_getenv("XDG_DATA_HOME"); data != nullptr && *data == '/')
    return fs::path{data} / own;
  const char* home = secure_getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path{home} / ".local/share" / own : fs::path{};
}

std::vector<KnownReleases::Match> KnownReleases::find_in(std::string_view code) const {
  std::vector<Match> matches;
  for (uint64_t at = 0; at + Landmark::size <= code.size(); at += Landmark::alignment) {
    const uint64_t seen = checksum_of({code.data() + at, Landmark::size});
    for (const auto& [summary, text] : std::ranges::equal_range(records_, seen, {}, landmark_of)) {
      const uint64_t start = at - summary.landmark.offset;  // Past the end, if it would be before the start.
      const std::string_view candidate = slice(code, start, summary.size);
      std::optional<Release> release = candidate.size() == summary.size ? Release::parse(text) : std::nullopt;
      if (!release || checksum_of(release->masked(candidate)) != summary.checksum) continue;
      matches.push_back({std::move(*release), start});
      at += (start + summary.size - at) / Landmark::alignment * Landmark::alignment;
      break;
    }
  }
  return matches;
}

std::optional<Release> KnownReleases::oldest_of(int major) const {
  const Record* oldest = nullptr;
  int least = (major + 1) * 1000;
  for (const Record& record : records_) {
    const int version = version_of_release(record.summary.name).value_or(0);
    if (version < major * 1000 || version >= least) continue;
    oldest = &record;
    least = version;
  }
  return oldest != nullptr ? Release::parse(oldest->text) : std::nullopt;
}

}  // namespace opencudart::takeover
