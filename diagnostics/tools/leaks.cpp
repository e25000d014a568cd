#include "diagnostics/tools/leaks.hpp"

#include <algorithm>
#include <functional>

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {
namespace {

struct Group {
  const Site* site;
  Resource kind;
  size_t count = 0;
  size_t bytes = 0;
};

// The largest first.
std::vector<Group> by_site(std::span<const ResourceRecord> records) {
  std::map<const Site*, Group> sites;
  for (const ResourceRecord& record : records) {
    Group& group = sites.try_emplace(record.acquired, Group{record.acquired, record.kind}).first->second;
    ++group.count;
    group.bytes += record.bytes;
  }
  std::vector<Group> groups;
  groups.reserve(sites.size());
  for (const auto& [site, group] : sites) groups.push_back(group);
  std::ranges::sort(groups, [](const Group& a, const Group& b) {
    return std::tie(b.bytes, a.kind, b.count, a.site->stack) <
           std::tie(a.bytes, b.kind, a.count, b.site->stack);
  });
  return groups;
}

std::string amount_of(const Group& group) {
  const std::string count = counted(group.count, group.kind);
  return group.bytes != 0 ? fmt::format("{} in {}", size_text(group.bytes), count) : count;
}

std::string totals_of(const std::vector<Group>& groups) {
  std::map<Resource, Group> kinds;
  for (const Group& group : groups) {
    Group& total = kinds.try_emplace(group.kind, Group{nullptr, group.kind}).first->second;
    total.count += group.count;
    total.bytes += group.bytes;
  }
  std::string text;
  for (const auto& [kind, total] : kinds) append(text, "{}{}", text.empty() ? "" : ", ", amount_of(total));
  return text;
}

void add_sites(Report& report, std::span<const Group> groups) {
  constexpr size_t most_groups = 100;
  for (const Group& group : groups.first(std::min(groups.size(), most_groups))) {
    const std::vector<Frame> frames = group.site->stack.frames();
    report.line("{}, from {} at {}", amount_of(group), group.site->function.name, place_of(frames));
    report.stack(frames);
  }
  if (groups.size() > most_groups)
    report.line("and from {} more", counted(groups.size() - most_groups, "call stack"));
}

// NVIDIA's libraries keep much until the process ends, and the program can do nothing about most of it.
void add_libraries(Report& report, const std::vector<Group>& groups) {
  std::map<std::string_view, std::vector<Group>> by_library;
  for (const Group& group : groups) by_library[group.site->library.name].push_back(group);
  for (const auto& [library, held] : by_library)
    report.line("not counted, since {} holds them: {}", library, totals_of(held));
}

class LeakCheck final : public Tool {
 public:
  LeakCheck(const Reporter& reporter, const Ledger& ledger, int exit_code)
      : reporter_{reporter}, ledger_{ledger}, exit_code_{exit_code} {}

  void watch(Observation& call, Next& next) override {
    next();
    const auto* releases = call.effect<Releases>();
    if (releases == nullptr || !call.failed() || call.reported || came_too_late(call.result)) return;
    const auto first = ledger_.find(releases->key());
    if (!first || first->released == nullptr || first->key != releases->key()) return;

    call.reported = true;
    call.reason =
        fmt::format("the {} {:#x} has already been released", noun_for(first->kind), first->key.second);
    if (!is_new_double_free(call.stack())) return;
    const std::vector<Frame> frames = call.stack().frames();
    Report report{Report::Tone::fault, fmt::format("double free in {}: {}, at {}", call.function.name,
                                                   call.reason, place_of(frames))};
    report.stack(frames);
    add_history(report, *first);
    report.kind = findings::Kind::use_after_free;
    reporter_.send(report);
  }

  int finish() override {
    std::vector<ResourceRecord> records = ledger_.records();
    const auto libraries = std::ranges::partition(records, std::not_fn(&ResourceRecord::is_librarys_own));
    const std::vector<Group> groups = by_site({records.begin(), libraries.begin()});
    Report report{Report::Tone::notice, "no leaks"};
    if (!groups.empty())
      report = {Report::Tone::fault, "never released: " + totals_of(groups), {}, findings::Kind::leak};
    if (double_frees_ != 0) append(report.headline, "; {}", counted(double_frees_, "double free"));
    add_sites(report, groups);
    add_libraries(report, by_site(libraries));
    reporter_.send(report);
    return groups.empty() && double_frees_ == 0 ? 0 : exit_code_;
  }

  int finish_in_signal_handler() override {
    if (ledger_.count() == 0) return double_frees_ == 0 ? 0 : exit_code_;
    std::array<char, 128> text{};
    const auto* end =
        fmt::format_to_n(text.data(), text.size(),
                         "never released: {} in all, which an exit from a signal handler cannot list",
                         ledger_.count())
            .out;
    reporter_.send_from_signal_handler({text.data(), end});
    return exit_code_;
  }

 private:
  bool is_new_double_free(const Stack& stack) {
    ++double_frees_;
    const auto lock = locked(Lock::tools);
    return told_.insert(stack).second;
  }

  const Reporter& reporter_;
  const Ledger& ledger_;
  const int exit_code_;
  std::atomic<size_t> double_frees_ = 0;
  std::set<Stack> told_;
};

}  // namespace

void add_history(Report& report, const ResourceRecord& released) {
  for (const auto& [verb, site] :
       {std::pair{"first released", released.released}, {"made", released.acquired}}) {
    const std::vector<Frame> frames = site->stack.frames();
    report.line("{} by {} at {}", verb, site->function.name, place_of(frames));
    report.stack(frames);
  }
}

std::unique_ptr<Tool> make_leak_check(const Reporter& reporter, const Ledger& ledger, int exit_code) {
  return std::make_unique<LeakCheck>(reporter, ledger, exit_code);
}

}  // namespace opencudart::diagnostics
