#include "cpu_driver/checkers/races/race_report.hpp"

#include <fmt/core.h>

#include "cpu_driver/checkers/addresses.hpp"
#include "cpu_driver/interpreter/block.hpp"

namespace opencudart::cpu::checkers {
namespace {

using findings::Finding;
using findings::Kind;

Extent index_in(const Extent& size, uint64_t number) {
  return {static_cast<uint32_t>(number % size[0]), static_cast<uint32_t>(number / size[0] % size[1]),
          static_cast<uint32_t>(number / size[0] / size[1])};
}

std::string action_of(const Record& access) {
  const ir::Effect& effect = site(access.site).effect;
  const char* verb = effect.kind == ir::Effect::Kind::atomic ? "updates it atomically"
                     : access.writes()                       ? "writes it"
                                                             : "reads it";
  return fmt::format("{} at {}", verb, site(access.site).text);
}

void add_thread(Finding& finding, const Record& access, const Extent& block, const Extent& block_size) {
  finding.lines.push_back(fmt::format("block {}, thread {} {}", coordinates(block),
                                      coordinates(index_in(block_size, access.thread())), action_of(access)));
  finding.places.push_back(site(access.site).place);
}

void add_task(Finding& finding, const Record& access, const Activity* task) {
  const std::string origin =
      task != nullptr && task->site != nullptr ? ", from " + cpu::name_of(*task->site) : "";
  if (task == nullptr) {
    finding.lines.push_back("an earlier launch or copy " + action_of(access));
  } else if (access.site == transfer_site) {
    finding.lines.push_back(
        fmt::format("{} {} it{}", task->what, access.writes() ? "writes" : "reads", origin));
    finding.places.push_back(source_of(task->site));
  } else {
    add_thread(finding, access, index_in(task->grid, access.actor - task->first), task->block);
    finding.lines.push_back(fmt::format("  in kernel {}{}", task->kernel, origin));
    if (finding.kernel.empty()) finding.kernel = task->kernel;
  }
  if (task != nullptr) finding.subject += task->kernel + task->what + origin;
}

bool is_asynchronous(const Record& access) { return access.time() == Record::pending; }

const char* remedy_for(const Race& race) {
  const ir::Effect& later = site(race.later.site).effect;
  const ir::Effect& earlier = site(race.earlier.site).effect;
  const int distance = race.later.distance_to(race.earlier);
  const auto is_scoped = [](const ir::Effect& it) { return it.order >= ir::Order::unstated; };
  if (is_asynchronous(race.earlier))
    return "the second is an asynchronous copy: wait for it, with cp.async.wait_group or its barrier, before "
           "any barrier that others rely on";
  if (race.is_under_lock)
    return distance == 2 ? "a lock orders them only with __threadfence() after it is taken, and again before "
                           "it is given up"
                         : "a lock orders them only with __threadfence_block() after it is taken, and again "
                           "before it is given up";
  if (is_scoped(later) && is_scoped(earlier))
    return "an atomic of a block's scope is not atomic to other blocks: give both the device's scope";
  // The same two places may race between warps too, which gets no second report.
  if (distance == 0)
    return "the lanes of a warp need not run in step: a __syncthreads() between the two would order them, or "
           "a __syncwarp() if no other warp takes part";
  if (distance == 1) return "a __syncthreads() between the two would order them, or make both atomic";
  if (window::holds(window::shared, race.address))
    return "a cluster.sync() between the two would order them, or make both atomic";
  return "make both atomic, or put them in two kernels, or order them by a flag with a release and an "
         "acquire of the device's scope";
}

Finding between_streams(const Race& race, const Activity& activity) {
  Finding finding{race.has_same_value ? Kind::same_value : Kind::stream_race, "race between streams"};
  finding.lines = {"the memory " + whereabouts(race.address)};
  add_task(finding, race.later, &activity);
  add_task(finding, race.earlier, activity_of(race.earlier.actor).get());
  finding.lines.emplace_back(
      "an event, with cudaEventRecord after one and cudaStreamWaitEvent before the other, would order them, "
      "or an edge in a graph");
  return finding;
}

}  // namespace

findings::Place source_of(const HostSite* site) {
  if (site == nullptr) return {};
  const HostSite::Text text = site->describe();
  return findings::place_in(text.function, text.place);
}

Finding describe_race(const Race& race, const Warp& warp, const Activity* activity) {
  if (activity != nullptr && (race.earlier.actor < activity->first || race.earlier.actor >= activity->end))
    return between_streams(race, *activity);

  const Grid& grid = warp.grid();
  const std::string kernel = readable_name(grid.code.routines[0].name);
  const char* space = window::holds(window::shared, race.address) ? "shared" : "global";
  Finding finding{.kind = race.has_same_value ? Kind::same_value : Kind::race,
                  .headline = fmt::format("race {}in {} memory in kernel {}",
                                          race.has_same_value ? "of equal values " : "", space, kernel),
                  .lines = {"the memory " + whereabouts(warp, race.address)},
                  .kernel = kernel,
                  .subject = remedy_for(race)};
  const bool is_same_block = race.earlier.actor == race.later.actor || activity == nullptr;
  add_thread(finding, race.later, warp.block().index(), grid.launch.block);
  add_thread(finding, race.earlier,
             is_same_block ? warp.block().index()
                           : index_within(grid.launch.grid, race.earlier.actor - activity->first),
             grid.launch.block);
  finding.lines.emplace_back(remedy_for(race));
  if (activity == nullptr)
    finding.lines.emplace_back("the results may be wrong, and `opencudart check` looks for more");
  return finding;
}

Finding describe_race(const Race& race, const Activity& activity) { return between_streams(race, activity); }

Finding describe_host_race(const Record& earlier, Address address, bool writes, const HostSite* site) {
  Finding finding{Kind::host_race, "race between the host and the device"};
  const std::string place = site != nullptr ? site->describe().place : "an unknown place";
  finding.lines = {"the memory " + whereabouts(address),
                   fmt::format("the host {} it at {}", writes ? "writes" : "reads", place)};
  finding.places = {source_of(site)};
  finding.subject = place;
  add_task(finding, earlier, activity_of(earlier.actor).get());
  finding.lines.emplace_back(
      "the host must first wait, as with cudaStreamSynchronize or cudaDeviceSynchronize");
  return finding;
}

}  // namespace opencudart::cpu::checkers
