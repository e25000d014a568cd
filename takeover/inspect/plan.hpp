// Decides what becomes of a file that is NVIDIA's runtime or has one inside. The hook that acts as the file
// loads and the doctor that predicts it both ask here.
#pragma once

#include <filesystem>
#include <optional>

#include "takeover/inspect/entry_points.hpp"

namespace opencudart::takeover {

// Why a file keeps NVIDIA's runtime, and what the user can do about it.
struct Obstacle {
  std::string reason;
  std::string advice;
};

struct Plan {
  int major = 0;
  bool is_shared_runtime = false;
  std::vector<FoundRuntime> runtimes;  // Not to be touched if there is an obstacle.
  std::optional<Obstacle> obstacle;
};

std::filesystem::path our_runtime(const std::filesystem::path& installation, int major);

// Nothing for a file without NVIDIA's runtime, and for one of NVIDIA's own libraries. `installation` is
// lib/opencudart. `flag` is what needs the file to be taken over, if anything does.
std::optional<Plan> plan_for(const ElfFile& file, const std::filesystem::path& installation,
                             std::string_view flag);

// The flag of the run that cannot hold for code on NVIDIA's runtime, or "". Diagnostics still see such code
// through its calls to the driver, if the interposer is there.
std::string_view flag_that_needs_our_runtime(bool has_interposer);

// For a library whose constructors ran without our having been told.
Obstacle started_unseen();

// Says that the file keeps its runtime, and what follows for the flag, if there is one.
std::string message_for(std::string_view file, const Plan& plan, const Obstacle& obstacle,
                        std::string_view flag);

std::string missing_major_advice(int major);

}  // namespace opencudart::takeover
