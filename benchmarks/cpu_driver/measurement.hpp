// Runs one workload on several sides by turns, so that a change in the machine's load reaches them all.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "benchmarks/cpu_driver/side.hpp"

namespace bench {

// A float may differ from the reference by this share of the reference's magnitude plus its array's mean
// magnitude. The second term allows for results that cancel to nearly zero. Integers must be equal.
constexpr double float_tolerance = 1e-4;

enum class Clock { process_cpu, wall };

struct Method {
  int rounds;
  Clock clock;
  int launches_per_round = 1;
  std::size_t scale = 1;
};

struct Measurement {
  std::vector<double> seconds;  // For each side, the median time of one launch.
  std::vector<std::string> mismatches;
};

// Results are compared with those of the reference after the first launch and after the last, since a JIT may
// have replaced the code in between.
Measurement measure(const NamedWorkload& named, std::span<const Side> sides, const Side& reference,
                    Method method);

}  // namespace bench
