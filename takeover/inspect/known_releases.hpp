// The releases that can be recognised without symbols: those that we ship, and those that the user has added.
#pragma once

#include <filesystem>

#include "takeover/inspect/release.hpp"

namespace opencudart::takeover {

class KnownReleases {
 public:
  struct Match {
    Release release;
    uint64_t offset;  // Of its code.
  };

  // `installation` is lib/opencudart. A file that is no record is passed over.
  explicit KnownReleases(const std::filesystem::path& installation);

  // Where `opencudart add-release` puts records. Empty if the user has no home.
  static std::filesystem::path users_folder();

  // Every copy of a known release in this code, which starts at a multiple of Landmark::alignment.
  [[nodiscard]] std::vector<Match> find_in(std::string_view code) const;

  // The first release of a major version. Later ones have all of its functions.
  [[nodiscard]] std::optional<Release> oldest_of(int major) const;

 private:
  struct Record {
    Release::Summary summary;
    std::string text;
  };

  std::vector<Record> records_;  // By their landmarks' checksums.
};

}  // namespace opencudart::takeover
