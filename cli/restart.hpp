// Starts a program that a script has started once more, with only the runtime that it needs. The preloaded
// library asks for this: see preload/version_choice.cpp.
#pragma once

namespace opencudart::cli {

// `arguments` ends with a null. Throws Failure if the file cannot be run any more.
[[noreturn]] void restart(const char* file, char** arguments);

}  // namespace opencudart::cli
