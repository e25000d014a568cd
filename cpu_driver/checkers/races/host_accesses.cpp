#include "cpu_driver/checkers/races/host_accesses.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <deque>

#include "base/arch/fault_context.hpp"
#include "base/threads/signals.hpp"
#include "cpu_driver/checkers/addresses.hpp"
#include "cpu_driver/checkers/races/race_report.hpp"
#include "cpu_driver/checkers/shadow/shadow_memory.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu::checkers {
namespace {

constexpr size_t most_guards = 64;

struct Guard {
  Address begin;
  Address end;
  Actor task;
  bool is_written;

  void protect(int access) const { mprotect(as_pointer(begin), end - begin, access); }
};

struct Guards {
  std::mutex mutex;
  std::deque<Guard> all;
  int running_tasks = 0;
  struct sigaction earlier{};

  void lift() const {
    for (const Guard& guard : all) guard.protect(PROT_READ | PROT_WRITE);
  }

  void apply() const {
    for (const bool is_written : {false, true}) {
      for (const Guard& guard : all) {
        if (guard.is_written == is_written) guard.protect(is_written ? PROT_NONE : PROT_READ);
      }
    }
  }
};

Guards& guards() {
  static Guards& instance = *new Guards;
  return instance;
}

// An access to that byte that the host has not waited for, and that conflicts with the host's.
std::optional<Record> unawaited_access(Address address, bool host_writes) {
  Page* page = existing_page_at(address);
  if (page == nullptr) return std::nullopt;
  std::unique_lock lock{*page};
  const Cell cell = page->peek(address);
  lock.unlock();
  const Clock host = host_clock();
  for (int slot = 0; slot < Cell::size; ++slot) {
    const Record access = cell[slot];
    const bool reads_flag = !access.writes() && site(access.site).effect.order != ir::Order::weak;
    if (access.actor != 0 && (access.flags >> address % 4) % 2 != 0 && (access.writes() || host_writes) &&
        !reads_flag && !knows(host, access.actor))
      return access;
  }
  return std::nullopt;
}

const HostSite* site_at(const void* instruction) {
  return opencudart_host_site != nullptr ? opencudart_host_site(instruction) : nullptr;
}

// False if the fault is none of our making.
bool lift_guard(Address address, const arch::Fault& fault) {
  Guards& it = guards();
  std::unique_lock lock{it.mutex};
  const auto holds = [&](const Guard& guard) { return address - guard.begin < guard.end - guard.begin; };
  const bool is_guarded = std::ranges::any_of(it.all, holds);
  const std::optional<Record> earlier = is_guarded ? unawaited_access(address, fault.writes) : std::nullopt;
  for (const Guard& guard : it.all) {
    if (earlier && holds(guard)) guard.protect(PROT_READ | PROT_WRITE);
  }
  if (earlier) std::erase_if(it.all, holds);
  lock.unlock();
  if (earlier)
    findings::report(describe_host_race(*earlier, address, fault.writes, site_at(fault.instruction)));

  // Another thread may have lifted the guard since the fault.
  static constinit thread_local Address last_retried = 0;
  const bool may_have_been_guarded =
      allocations().find(address) && std::exchange(last_retried, address) != address;
  if (!is_guarded) return may_have_been_guarded && !is_device_address(address);
  return mprotect(as_pointer(address / arch::page_size() * arch::page_size()), arch::page_size(),
                  PROT_READ | PROT_WRITE) == 0;
}

void report_device_pointer(Address address, const arch::Fault& fault) {
  const HostSite* site = site_at(fault.instruction);
  const std::string place = site != nullptr ? site->describe().place : "an unknown place";
  findings::report({.kind = findings::Kind::api,
                    .headline = "the host uses a device pointer",
                    .lines = {"the memory " + whereabouts(address),
                              fmt::format("the host {} it at {}", fault.writes ? "writes" : "reads", place),
                              "copy it with cudaMemcpy, or allocate it with cudaMallocManaged"},
                    .places = {source_of(site)}});
}

void on_fault(int signal, siginfo_t* details, void* context) {
  // A later handler of the program's may have passed the fault back to us.
  static constinit thread_local const void* being_passed_on = nullptr;
  const int programs_errno = errno;
  const Address address = as_address(details->si_addr);
  const bool is_access = details->si_code == SEGV_ACCERR;
  if (is_access && is_device_address(address)) report_device_pointer(address, arch::fault_in(context));
  const bool is_ours = is_access && lift_guard(address, arch::fault_in(context));
  errno = programs_errno;
  if (is_ours) return;
  const bool has_come_back = std::exchange(being_passed_on, context) == context;
  const struct sigaction by_default{};
  pass_on_signal(has_come_back ? by_default : guards().earlier, signal, details, context);
  being_passed_on = nullptr;
}

// A system call fails on a protected page, and programs read files into one part of a pinned buffer while
// another is in use. So a page at the end of a run is left out unless the task used it to its edge.
void trim_to_whole_pages(Guard& guard) {
  const auto is_used = [](Address address, Address inside) {
    const std::optional<Allocation> owner = allocations().find(address);
    if (owner && owner->is_managed()) return true;
    if (owner || !host_arena().contains(address)) return unawaited_access(address, true).has_value();
    const std::optional<Neighbour> nearest =
        allocations().nearest(address);  // The rest of the page is a gap.
    if (!nearest) return false;
    const Allocation& it = nearest->allocation;
    return it.is_managed() ||
           unawaited_access(address < inside ? it.address : it.address + it.size - 1, true).has_value();
  };
  const Guard whole = guard;
  if (!is_used(whole.begin, whole.end)) guard.begin += arch::page_size();
  if (!is_used(whole.end - 1, whole.begin)) guard.end -= arch::page_size();
}

// A registered range may be mapped for reading only, which lifting a guard would undo.
bool can_guard(const Guard& guard) {
  return guard.begin < guard.end && (guard.is_written || host_arena().contains(guard.begin));
}

}  // namespace

void watch_host_accesses() {
  struct sigaction present{};
  sigaction(SIGSEGV, nullptr, &present);
  if (present.sa_sigaction == on_fault) return;
  guards().earlier = present;
  struct sigaction ours{};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | (present.sa_flags & SA_ONSTACK);
  sigaction(SIGSEGV, &ours, nullptr);
}

void note_task_start() {
  Guards& it = guards();
  const std::scoped_lock lock{it.mutex};
  if (it.running_tasks++ == 0) it.lift();
}

void note_task_end() {
  Guards& it = guards();
  const std::scoped_lock lock{it.mutex};
  if (--it.running_tasks != 0) return;
  free_retired_pages();
  if (it.all.empty()) return;
  watch_host_accesses();
  it.apply();
}

void guard_host_pages(std::vector<Address> pages, Actor task, bool is_written) {
  if (!findings::is_wanted(findings::Kind::host_race)) return;
  std::ranges::sort(pages);
  std::vector<Guard> runs;
  for (const Address page : pages) {
    if (runs.empty() || page > runs.back().end) runs.push_back({page, page, task, is_written});
    runs.back().end = page + arch::page_size();
  }
  runs.resize(std::min(runs.size(), most_guards));
  std::ranges::for_each(runs, trim_to_whole_pages);

  Guards& it = guards();
  const std::scoped_lock lock{it.mutex};
  for (const Guard& run : runs) {
    if (!can_guard(run)) continue;
    std::erase_if(it.all, [&](const Guard& old) {
      return old.begin >= run.begin && old.end <= run.end && old.is_written == is_written;
    });
    it.all.push_back(run);
    if (it.all.size() > most_guards) it.all.pop_front();
  }
}

void note_host_wait(const Clock& clock) {
  raise_host_clock(clock);
  const Clock host = host_clock();
  Guards& it = guards();
  const std::scoped_lock lock{it.mutex};
  const auto is_awaited = [&](const Guard& guard) { return knows(host, guard.task); };
  if (std::ranges::none_of(it.all, is_awaited)) return;
  if (it.running_tasks == 0) it.lift();
  std::erase_if(it.all, is_awaited);
  if (it.running_tasks == 0) it.apply();
}

}  // namespace opencudart::cpu::checkers
