// Random programs: seeded sequences of good and slightly wrong calls, on several threads and contexts.
//
// A program is made of stretches, each with a theme. What a step does follows from the seed, its number and
// the slots that are full, so the runner can shrink a program by leaving steps out.
#include <iterator>
#include <numeric>
#include <sstream>

#include "compat_tests/cases/runtime/random/actions.hpp"

namespace compat::program {
namespace {

constexpr size_t stretch_length = 16;

enum class Focus { furnish, anything, capture, graphs, start_over, fault };

// Each new context takes as long as a few hundred calls, so they are few. A fault is for good, so it comes
// after the reset: near the end, or early enough for many calls to meet it.
Focus theme_of(unsigned seed, size_t stretch) {
  const size_t restart = 20 + seed % 60;
  if (stretch == 0 || stretch == 1 || stretch == restart + 1 || stretch == restart + 2) return Focus::furnish;
  if (stretch == restart) return Focus::start_over;
  if (seed % 4 == 0 && stretch == (seed % 8 == 0 ? restart + 10 : 97)) return Focus::fault;
  return RandomSource{~seed * 1009 + static_cast<unsigned>(stretch)}.pick(
      {Focus::anything, Focus::anything, Focus::anything, Focus::capture, Focus::capture, Focus::graphs,
       Focus::graphs});
}

void start_over(Step& step) {
  drop_graphs(step);
  if (step.one_in(3)) {
    DRIVER(cuDevicePrimaryCtxReset)(0);
  } else {
    CALL(cudaDeviceReset);
  }
  if (primary_is_active()) return;  // The thread had no context, so nothing was reset.
  world = {};
  if (step.one_in(3)) world.own_context = a_context();
}

// The wait comes first: the program's own wait for the work would leave the runtime unaware.
void fault(Step& step) {
  drop_graphs(step);
  const auto fault_and_wait = [] {
    kernels::launch_add(nullptr, 1, 1);
    return cudaStreamSynchronize(nullptr);
  };
  CALL(fault_and_wait);
}

Action any_of(Step& step, std::initializer_list<const Actions*> tables) {
  const Actions& actions = *step.pick(tables);
  return actions[step.below(actions.size())];
}

Action anything(Step& step) {
  return any_of(step, {&memory_actions, &memory_actions, &transfer_actions, &transfer_actions, &work_actions,
                       &query_actions, &query_actions, &graph_actions});
}

// These stay on the main thread, which alone outlives a step.
Action turning_point(Step& step, Focus theme) {
  const size_t position = step.number % stretch_length;
  if (position == stretch_length - 1 && theme == Focus::capture) return end_capture;
  if (position != 0) return nullptr;
  if (theme == Focus::capture) return begin_capture;
  if (theme == Focus::start_over) return start_over;
  if (theme == Focus::fault) return fault;
  return step.one_in(6) ? drop_graphs : run_graph;
}

Action action_for(Step& step, Focus theme) {
  if (step.one_in(6)) return anything(step);
  switch (theme) {
    case Focus::furnish:
      return step.pick<Action>({replace_block, replace_block, replace_block, replace_block, replace_array,
                                replace_stream, replace_stream, replace_event, replace_pool, replace_graph});
    case Focus::capture: return any_of(step, {&transfer_actions, &work_actions, &work_actions});
    case Focus::graphs: return any_of(step, {&graph_actions});
    default: return anything(step);
  }
}

void take_step(unsigned seed, size_t number) {
  const Focus theme = theme_of(seed, number / stretch_length);
  begin_step(number);
  Step step{seed, number};
  if (const Action action = turning_point(step, theme)) return action(step);
  const Action action = action_for(step, theme);
  if (!step.one_in(seed % 3 == 0 ? 4 : 10)) return action(step);

  on_new_thread([&] {
    if (world.own_context != nullptr) DRIVER(cuCtxSetCurrent)(world.own_context);
    action(step);
  });
}

void run(unsigned seed, const std::vector<size_t>& steps) {
  for (const size_t number : steps) take_step(seed, number);
  end_line();
}

std::vector<size_t> first_steps(size_t count) {
  std::vector<size_t> steps(count);
  std::iota(steps.begin(), steps.end(), 0);
  return steps;
}

}  // namespace

COMPAT_CASE("random/program 1") { run(1, first_steps(500)); }

COMPAT_CASE("random/program 2") { run(2, first_steps(500)); }

COMPAT_CASE("random/program 3") { run(3, first_steps(500)); }

// RANDOM_PROGRAM holds a seed, and then the numbers of the steps to take.
COMPAT_CASE("long/a random program") {
  const char* chosen = std::getenv("RANDOM_PROGRAM");
  if (chosen == nullptr) return run(4, first_steps(1600));
  std::istringstream numbers{chosen};
  unsigned seed = 0;
  numbers >> seed;
  run(seed, {std::istream_iterator<size_t>{numbers}, {}});
}

}  // namespace compat::program
