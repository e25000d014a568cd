// Where our libraries are. They are found from the command's own place, so the tree can be moved.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace opencudart::cli {

// Major versions of CUDA, the newest first.
using Majors = std::set<int, std::greater<>>;

class Installation {
 public:
  // The one that this command is part of. Throws Failure if it has no runtime.
  static Installation own();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Majors& majors() const { return majors_; }
  [[nodiscard]] std::filesystem::path runtime_folder(int major) const;
  [[nodiscard]] std::filesystem::path runtime(int major) const;
  [[nodiscard]] std::filesystem::path cpu_driver() const;
  [[nodiscard]] std::filesystem::path preload_library() const;
  [[nodiscard]] std::filesystem::path takeover_library() const;
  [[nodiscard]] std::filesystem::path interposer() const;

  // The functions that a runtime exports.
  [[nodiscard]] std::set<std::string> functions(int major) const;

  // "CUDA 12 and 13"
  [[nodiscard]] std::string describe_majors() const;

  // The same tree under a name that can stand in LD_PRELOAD and LD_LIBRARY_PATH, which have no way to quote.
  // That may be a link in the temporary folder, which stays there for the program's children. Throws Failure.
  [[nodiscard]] Installation for_the_loader() const;

 private:
  explicit Installation(std::filesystem::path folder);

  std::filesystem::path folder_;
  Majors majors_;
};

}  // namespace opencudart::cli
