#include "diagnostics/tools/check.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/threads/published.hpp"
#include "diagnostics/events/kernel_names.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/tools/explain/unread_errors.hpp"

namespace opencudart::diagnostics {
namespace {

// Its names are looked up only for a report.
class CallSite final : public HostSite {
 public:
  CallSite(std::string_view call, const Stack& stack, std::string_view kernel)
      : call_{call}, stack_{stack}, kernel_{kernel} {}

  [[nodiscard]] Text describe() const override {
    const Names& names = names_.get([&] {
      const std::vector<Frame> frames = stack_.frames(kernel_);
      const auto python = std::ranges::find(frames, Frame::Kind::python, &Frame::kind);
      const Frame& own = python != frames.end() ? *python : frames.front();
      return std::make_unique<Names>(Names{std::string{call_}, own.function, own.folder + own.place});
    });
    return {names.call.c_str(), names.function.c_str(), names.place.c_str()};
  }

  bool operator<(const CallSite& other) const {
    return std::tie(stack_, call_) < std::tie(other.stack_, other.call_);
  }

 private:
  struct Names {
    std::string call;
    std::string function;
    std::string place;
  };

  std::string_view call_;
  Stack stack_;
  std::string_view kernel_;
  mutable Published<Names> names_;
};

struct CallInProgress {
  const Observation& call;
  const HostSite* site = nullptr;
};

constinit thread_local CallInProgress* in_progress = nullptr;

const HostSite* kept(std::string_view call, const Stack& stack, std::string_view kernel) {
  static constinit Published<std::set<CallSite>> all;
  std::set<CallSite>& sites = all.get(std::make_unique<std::set<CallSite>>);
  const auto lock = locked(Lock::names);
  return &*sites.emplace(call, stack, kernel).first;
}

// The driver asks for the site under its lock, when the driver could not be asked for a kernel's name.
const HostSite* site_of(const Observation& call) {
  return kept(call.function.title, call.stack(), kernel_name(call));
}

class Check final : public Tool {
 public:
  explicit Check(const Reporter& reporter) : reporter_{reporter} {}

  void watch(Observation& call, Next& next) override {
    CallInProgress own{call, call.launches() ? site_of(call) : nullptr};
    CallInProgress* const outer = std::exchange(in_progress, &own);
    next();
    in_progress = outer;
    unread_.note(call);
  }

  int finish() override {
    unread_.report_to(reporter_, /*only_mistakes=*/true);
    return 0;
  }

 private:
  const Reporter& reporter_;
  UnreadErrors unread_;
};

}  // namespace

std::unique_ptr<Tool> make_check(const Reporter& reporter) { return std::make_unique<Check>(reporter); }

const HostSite* host_site(const void* address) {
  if (address != nullptr) return kept("", Stack::capture(address).from_instruction(), "");
  if (in_progress != nullptr && in_progress->site == nullptr)
    in_progress->site = kept(in_progress->call.function.title, in_progress->call.stack(), "");
  return in_progress != nullptr ? in_progress->site : nullptr;
}

}  // namespace opencudart::diagnostics
