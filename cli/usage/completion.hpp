// Shell completion. Each shell has a small script, which asks `opencudart __complete WORD...` at every Tab,
// so the answer comes from the options of the very command that will run.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace opencudart::cli {

// Throws Failure for a shell that has none.
std::string completion_script(const std::string& shell);

// What may stand at the last of `words`, which follow the command's name. The answer's first line is one of:
//
//   words       Each further line is a candidate, with a tab before any description. It replaces what follows
//               the word's last =, comma or !. The shell leaves out those that do not match.
//   files       Those and `folders` replace what follows the = of a --flag=.
//   folders
//   programs    A command or a file.
//   program N   Another program's command line begins at the Nth word, counted from 1.
std::string complete(const CLI::App& app, std::vector<std::string> words);

}  // namespace opencudart::cli
