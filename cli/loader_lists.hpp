// LD_PRELOAD and LD_LIBRARY_PATH, through which a program gets our libraries.
#pragma once

#include "cli/installation.hpp"

namespace opencudart::cli {

// Puts these runtimes on both lists, in place of any that an outer run has put there.
void direct_the_loader(const Installation& installation, const Majors& majors);

// Takes the runtimes of all other versions off both lists.
void keep_only(const Installation& installation, const Majors& majors);

// While this lives, the programs that the command starts for its own use do not get the preloaded library,
// which would hand a Python back to the command.
class WithoutPreloadLibrary {
 public:
  WithoutPreloadLibrary();
  WithoutPreloadLibrary(const WithoutPreloadLibrary&) = delete;
  WithoutPreloadLibrary& operator=(const WithoutPreloadLibrary&) = delete;
  ~WithoutPreloadLibrary();

 private:
  std::string list_;
};

}  // namespace opencudart::cli
