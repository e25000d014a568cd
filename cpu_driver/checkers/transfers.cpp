#include "cpu_driver/checkers/transfers.hpp"

#include "cpu_driver/checkers/races/race_report.hpp"

namespace opencudart::cpu::checkers {
namespace {

template <typename Visit>
void for_each_part(Address begin, size_t size, const Visit& visit) {
  for (Address at = begin, next = 0; begin != 0 && at < begin + size; at = next) {
    next = std::min(begin + size, round_up(at + 1, Page::size));
    visit(page_at(at), at, next);
  }
}

bool never() { return false; }

}  // namespace

class Transfer::Judge {
 public:
  Judge(Transfer& transfer, const std::function<bool()>& changes_nothing)
      : transfer_(transfer),
        task_(*transfer.task_.activity()),
        floor_(floor_of(task_.before)),
        changes_nothing_(changes_nothing) {}

  [[nodiscard]] static bool is_present(Actor actor) { return actor != 0; }

  bool is_ordered(const Record& old) {
    if (old.actor < floor_ || old.actor == task_.first) return true;
    ActivityPtr& other = transfer_.last_met_;
    if (!other || old.actor < other->first || old.actor >= other->end) other = activity_of(old.actor);
    return other ? other->is_known_to(task_.before) : knows(task_.before, old.actor);
  }

  void conflict(const Cell& /*cell*/, const Record& old) {
    const Actor other = old.site == transfer_site ? old.actor : 0;
    if (may_be_concurrent(own, old) || !transfer_.reported_.emplace(old.site, other).second) return;
    findings::report(
        describe_race({own, old, address, own.writes() && old.writes() && changes_nothing_()}, task_));
  }

  Record own;
  Address address = 0;

 private:
  Transfer& transfer_;
  const Activity& task_;
  Actor floor_;
  const std::function<bool()>& changes_nothing_;
};

void Transfer::access(Page& page, Address begin, Address end, bool writes,
                      const std::function<bool()>& changes_nothing) {
  const Actor actor = task_.activity()->first;
  if (actor == 0) return;
  const uint8_t writing = writes ? Record::writing : 0;
  Judge judge{*this, changes_nothing};
  judge.own = {actor, 0, transfer_site, static_cast<uint8_t>(writing | Record::all_bytes)};
  judge.address = begin;
  task_.note_use(page, begin, writes);
  const bool is_whole = end - begin == Page::size;
  if (is_whole && page.is_uniform())
    return static_cast<void>(page.whole.add(judge.own, /*is_weak=*/true, judge));

  for (Address word = begin & ~Address{3}; word < end; word += 4) {
    judge.own.flags = writing | bytes_in(word, begin, end);
    judge.address = std::max(word, begin);
    page.cell(word).add(judge.own, /*is_weak=*/true, judge);
  }
  if (!is_whole || !writes) return;
  Cell written;
  written.set(0, judge.own);
  page.make_uniform(written);
  page.released.reset();
}

void Transfer::copy(Address to, Address from, size_t size, const std::function<bool()>& changes_nothing) {
  for_each_part(from, size, [&](Page& page, Address begin, Address end) {
    const std::scoped_lock lock{page};
    access(page, begin, end, /*writes=*/false, never);
  });
  for_each_part(to, size, [&](Page& page, Address begin, Address end) {
    Page::Bytes undefined;
    bool has_undefined = false;
    const Address source = from != 0 ? from + (begin - to) : 0;
    for_each_part(source, end - begin, [&](Page& other, Address first, Address last) {
      const std::scoped_lock lock{other};
      has_undefined |= other.may_be_undefined;
      other.read_undefined(first, std::span{undefined}.subspan(first - source, last - first));
    });
    const std::scoped_lock lock{page};
    access(page, begin, end, /*writes=*/true, changes_nothing);
    page.write_undefined(begin, end - begin, has_undefined ? undefined.data() : nullptr);
  });
}

// Like an atomic, it races with nothing. The host may be among those who wait.
void Transfer::signal(Address address, size_t size) {
  for_each_part(address, size, [&](Page& page, Address begin, Address end) {
    const std::scoped_lock lock{page};
    page.write_undefined(begin, end - begin, nullptr);
    if (page.is_on_host) task_.note_signal_to_host();
    if (!page.released) page.released = std::make_unique<std::map<Address, Released>>();
    Released& flag = (*page.released)[begin];
    flag.clock.join(task_.activity()->before);
    flag.has_several_tasks = true;
    if (!flag.task) flag.task = task_.activity();
  });
}

void Transfer::allocate(Address address, size_t size) {
  note_birth(address, {task_.activity()->first, 0, transfer_site, Record::writing | Record::all_bytes});
  free(address, size);
}

void Transfer::free(Address address, size_t size) {
  for_each_existing_page(address, address + size, [&](Page& page, Address begin, Address end) {
    const std::scoped_lock lock{page};
    access(page, begin, end, /*writes=*/true, never);
  });
}

}  // namespace opencudart::cpu::checkers
