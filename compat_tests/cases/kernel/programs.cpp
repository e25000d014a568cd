// Whole behaviours of kernels written in CUDA C++, which the build embeds as fat binaries from programs/.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compat_tests/cases/kernel/programs/math_functions.hpp"
#include "compat_tests/cases/kernel/support/operands.hpp"
#include "compat_tests/cases/kernel/support/probe.hpp"
#include "compat_tests/harness/children.hpp"

extern "C" const unsigned char language_image[], debug_language_image[], cooperation_image[], faults_image[],
    mathematics_image[];

using namespace corpus;

namespace {

constexpr Launch two_blocks{{2}, {128}};

// Runs a kernel that takes the results and then `arguments`, and records what it left there.
template <typename... Arguments>
void observe_kernel(const Module& module, const std::string& kernel, const Launch& launch,
                    Arguments... arguments) {
  const auto count = [](Extent extent) { return std::size_t{extent.x} * extent.y * extent.z; };
  const DeviceArray<Bits> results(8 * count(launch.grid) * count(launch.block));
  const CUresult result = module.run(kernel, launch, results.address(), arguments...);
  const std::string label = kernel + (launch.cooperative ? ", launched cooperatively" : "");
  if (result == CUDA_SUCCESS) {
    observe_digest(label, results.read());
  } else {
    compat::observe(label, result);
  }
}

void observe_language(const unsigned char* image) {
  const Module module{image};
  PREPARE(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));
  for (const char* kernel : {"recursion", "virtual_calls", "function_pointers", "aggregates", "variables",
                             "control_flow", "stack_arrays", "wide_integers", "heap"}) {
    observe_kernel(module, kernel, two_blocks);
  }
  observe_kernel(module, "generic_pointers", {{2}, {128}, 512});
  observe_kernel(module, "geometry", {{2, 3, 2}, {5, 3, 3}});

  struct {
    std::array<std::uint8_t, 5> bytes{9, 8, 7, 6, 255};
    std::array<std::uint32_t, 250> words{};
  } table;
  std::iota(table.words.begin(), table.words.end(), 1000);
  observe_kernel(module, "parameters", two_blocks, std::int8_t{-3}, table, std::int16_t{-300}, 0.1, table);
  observe_kernel(module, "printing", {});  // What it prints is part of the transcript.
}

// A fault spoils its process for good, so each has a child of its own.
void observe_fault(const char* kernel) {
  compat::record(kernel, compat::in_child([kernel] {
                   const Module module{faults_image};
                   const DeviceArray<Bits> results(8);
                   CUsurfObject argument = 0;
                   if (std::string_view{kernel}.starts_with("surface")) {
                     CUDA_RESOURCE_DESC resource{};
                     resource.res.array.hArray =
                         make_array({4, 0, 0, CUDA_ARRAY3D_SURFACE_LDST}, CU_AD_FORMAT_SIGNED_INT32, 1,
                                    std::vector<std::uint8_t>(16));
                     PREPARE(cuSurfObjectCreate(&argument, &resource));
                   }
                   OBSERVE(module.run(kernel, {{1}, {32}}, results.address(), argument));
                   OBSERVE(cuCtxSynchronize());
                 }));
}

struct MathFunction {
  const char* name;
  long double (*exact)(long double a, long double b);
  int single_bound;
  int double_bound;
};

#define DESCRIBE(name, arguments, single_bound, double_bound)                                            \
  {#name, [](long double a, [[maybe_unused]] long double b) { return name##l arguments; }, single_bound, \
   double_bound},
const std::vector<MathFunction> math_functions{CORPUS_MATH_FUNCTIONS(DESCRIBE)};

// The guide counts units from the correctly rounded result, which is itself half a unit from the exact one.
bool within_units(long double exact, double seen, FloatFormat format, int units) {
  if (std::isnan(exact) || std::isnan(seen)) return std::isnan(exact) && std::isnan(seen);
  const auto finite = [&](long double value) {
    return std::clamp<long double>(value, -format.largest(), format.largest());
  };
  const int exponent = std::ilogb(std::max<long double>(std::abs(finite(exact)), format.least_normal()));
  return std::abs(finite(seen) - finite(exact)) <=
         std::ldexp(units + 0.501L, exponent - static_cast<int>(format.fraction_bits));
}

void observe_mathematics(const Module& module, const std::string& kernel, const std::string& type,
                         FloatFormat format) {
  const std::vector<Column> operands = make_operands({type, type});
  const DeviceArray<Bits> results(math_functions.size() * sample_count);
  PREPARE(module.run(kernel, {{sample_count / 128}, {128}}, results.address(),
                     DeviceArray{operands[0]}.address(), DeviceArray{operands[1]}.address(),
                     unsigned{sample_count}));
  print_details("first " + type, operands[0]);
  print_details("second " + type, operands[1]);
  const Column values = results.read();
  std::span<const Bits> rest = values;
  for (const MathFunction& function : math_functions) {
    const int bound = format.width() == 32 ? function.single_bound : function.double_bound;
    std::size_t outside = 0;
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
      const long double exact =
          function.exact(format.decode(operands[0][sample]), format.decode(operands[1][sample]));
      outside += within_units(exact, format.decode(rest[sample]), format, bound) ? 0 : 1;
    }
    observe_outliers(fmt::format("{} of {}", function.name, type), outside, rest.first(sample_count));
    rest = rest.subspan(sample_count);
  }
}

}  // namespace

COMPAT_CASE("programs/calls, aggregates, variables, the heap and printf") {
  observe_language(language_image);
}

COMPAT_CASE("programs/a debug build behaves as the optimised one") { observe_language(debug_language_image); }

COMPAT_CASE("programs/threads cooperate under divergence, through locks and in groups") {
  const Module module{cooperation_image};
  for (const char* kernel : {"shuffles_in_branches", "votes_in_loops", "barriers_after_exits", "spin_locks",
                             "relay_in_a_block", "group_collectives", "staged_copies", "grid_barriers"}) {
    observe_kernel(module, kernel, two_blocks);
  }
  observe_kernel(module, "contended_atomics", {{12}, {128}});
  observe_kernel(module, "relay_between_blocks", {{48}, {32}});
  observe_kernel(module, "grid_barriers", {{4}, {96}, 0, true});
}

COMPAT_CASE("programs/the maths library keeps the programming guide's bounds") {
  const Module module{mathematics_image};
  observe_mathematics(module, "single_precision", "f32", f32);
  observe_mathematics(module, "double_precision", "f64", f64);
}

COMPAT_CASE("faults/a bad address has the GPU's error code, which stays") {
  for (const char* kernel :
       {"null_load", "wild_store", "misaligned_load", "shared_overrun", "local_atomic"}) {
    observe_fault(kernel);
  }
}

COMPAT_CASE("faults/traps, assertions and overruns of the stack and of a surface") {
  for (const char* kernel : {"trap", "failed_assertion", "stack_overflow", "surface_overrun"})
    observe_fault(kernel);
}

COMPAT_CASE("faults/a breakpoint with no debugger") { observe_fault("breakpoint"); }
