// Sends every entry point of a file's runtime to ours.
#pragma once

#include <memory>

#include "base/arch/redirection.hpp"
#include "base/binaries/loaded_objects.hpp"
#include "base/files/preload.hpp"
#include "takeover/inspect/plan.hpp"

namespace opencudart::takeover {

struct RedirectedFunction {
  arch::Redirection redirection;
  const PrivateRuntime* runtime;  // Null in NVIDIA's shared runtime, whose callers are all as one.
  std::string name;
};

// The file's code refers to this, so it must last while the file is loaded.
struct RedirectedFile {
  PrivateRuntime runtime;
  std::vector<RedirectedFunction> functions;
};

// Carries out a plan that has no obstacle, before any of the file's code has run. Throws std::runtime_error,
// and then has changed nothing.
void redirect(const MappedObject& object, const std::string& path, const Plan& plan,
              const std::filesystem::path& installation, RedirectedFile& file);

// Ends the process, as the command does when it cannot do what was asked.
[[noreturn]] void stop(const std::string& message);

}  // namespace opencudart::takeover
