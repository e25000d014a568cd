#include "cpu_driver/checkers/coverage.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <deque>
#include <mutex>
#include <set>

#include "base/files/read_file.hpp"
#include "base/settings/output_formats.hpp"
#include "base/settings/settings.hpp"
#include "base/text/printable.hpp"
#include "cpu_driver/checkers/tracefile.hpp"
#include "cpu_driver/interpreter/report.hpp"
#include "cpu_driver/interpreter/warp.hpp"

namespace opencudart::cpu::checkers {
namespace {

using Counter = std::atomic<uint64_t>;

struct Line {
  std::string file;
  uint32_t number;

  auto operator<=>(const Line&) const = default;
};

// One decoding of one function.
struct Counted {
  std::string name;
  std::optional<Line> start;
  std::deque<Counter> counters;  // The first is that of its entry.
  std::map<Line, std::vector<const Counter*>> lines;
  std::map<Line, std::vector<std::array<const Counter*, 2>>> branches;
};

struct Registry {
  std::mutex mutex;
  std::deque<Counted> functions;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

void count_threads(Warp& warp, const Op& op) {
  op.detail.as<Counter*>()->fetch_add(std::popcount(warp.active), std::memory_order_relaxed);
}

void count_sides(Warp& warp, const Op& op) {
  const auto sides = op.detail.as<std::array<Counter*, 2>>();
  sides[0]->fetch_add(std::popcount(warp.active & warp.predicate(op.source())), std::memory_order_relaxed);
  sides[1]->fetch_add(std::popcount(warp.active & ~warp.predicate(op.source())), std::memory_order_relaxed);
}

std::optional<Line> users_line(const Origin& origin, ptx::SourceLine place) {
  const auto file = origin.module->files.find(place.file);
  if (place.line == 0 || file == origin.module->files.end() || is_toolkit_file(file->second))
    return std::nullopt;
  return Line{escaped(file->second), place.line};
}

void count_block(std::vector<ir::Instruction>& block, Counted& counted, bool is_entry) {
  std::set<Line> lines;
  for (const ir::Instruction& it : block) {
    for (const ptx::SourceLine place : {it.origin.location.source, it.origin.location.inlined_at}) {
      const std::optional<Line> line = users_line(it.origin, place);
      if (line) lines.insert(*line);
      if (line && !counted.start) counted.start = line;
    }
  }
  if (block.empty() || (lines.empty() && !is_entry)) return;
  Counter& counter = counted.counters.emplace_back();
  for (const Line& line : lines) counted.lines[line].push_back(&counter);
  block.insert(
      block.begin(),
      {.name = "count_threads", .run = count_threads, .detail = &counter, .origin = block.front().origin});

  const ir::Instruction& last = block.back();
  const std::optional<Line> line = users_line(last.origin, last.origin.location.source);
  if (last.name != "branch" || !last.guard || !line) return;
  const std::array sides{&counted.counters.emplace_back(), &counted.counters.emplace_back()};
  counted.branches[*line].push_back({sides[0], sides[1]});
  block.insert(block.end() - 1, {.name = "count_sides",
                                 .run = count_sides,
                                 .detail = sides,
                                 .sources = {*last.guard},
                                 .origin = last.origin});
}

// A line that is spread over several blocks has the count of the busiest.
void add_to(Tracefile& all, const Counted& counted) {
  if (counted.start)
    all[counted.start->file].add_function(counted.name, counted.start->number, counted.counters.front());
  for (const auto& [line, counters] : counted.lines) {
    uint64_t most = 0;
    for (const Counter* counter : counters) most = std::max(most, counter->load());
    all[line.file].lines[line.number] += most;
  }
  for (const auto& [line, branches] : counted.branches) {
    for (uint32_t branch = 0; branch < branches.size(); ++branch) {
      for (const uint32_t side : {0U, 1U})
        all[line.file].branches[{line.number, branch, side}] += *branches[branch][side];
    }
  }
}

}  // namespace

void count_lines(ir::Function& function) {
  const std::scoped_lock lock{registry().mutex};
  Counted& counted = registry().functions.emplace_back();
  counted.name = escaped(function.name, ",");
  for (const uint32_t block : function.order)
    count_block(function.blocks[block], counted, counted.counters.empty());
}

void list_lines(const Program& program) {
  for (size_t kernel = 0; kernel < program.kernels().size(); ++kernel) {
    try {
      std::ignore = program.prepare(kernel);
    } catch (const LoadError&) {  // NOLINT(bugprone-empty-catch): a launch of it says what is wrong.
    }
  }
}

void write_coverage(const std::string& path) {
  Tracefile all;
  {
    const std::scoped_lock lock{registry().mutex};
    for (const Counted& counted : registry().functions) add_to(all, counted);
    if (all.empty() && !registry().functions.empty())
      settings::warn("there is no coverage, since no kernel was built with -lineinfo or -G");
  }
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file >= 0) flock(file, LOCK_EX);
  std::string obstacle =
      file < 0 ? "cannot be opened"
               : obstacle_to_output(path, settings::OutputFormat::coverage, settings::Extent::whole);
  if (obstacle.empty()) {
    merge_into(all, read_file(path));
    const std::string text = to_text(all);
    if (write(file, text.data(), text.size()) != std::ssize(text) || ftruncate(file, std::ssize(text)) != 0)
      obstacle = "cannot be written to its end";
  }
  if (!obstacle.empty()) settings::warn(fmt::format("there is no coverage in {}, which {}", path, obstacle));
  if (file >= 0) close(file);
}

}  // namespace opencudart::cpu::checkers
