// The pages hang in a radix tree, which is read without a lock.
#include "cpu_driver/checkers/shadow/shadow_memory.hpp"

#include <algorithm>
#include <cstring>

#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu::checkers {
namespace {

template <typename Child, unsigned child_bits, unsigned own_bits>
struct Level {
  static constexpr unsigned bits = child_bits + own_bits;
  static constexpr Address child_span = Address{1} << child_bits;

  std::atomic<Child*>& at(Address address) { return children[(address >> child_bits) % children.size()]; }

  std::array<std::atomic<Child*>, size_t{1} << own_bits> children{};
};

using Leaf = Level<Page, 10, 7>;
using Twig = Level<Leaf, Leaf::bits, 10>;
using Bough = Level<Twig, Twig::bits, 10>;
using Root = Level<Bough, Bough::bits, arch::address_bits - Bough::bits>;
static_assert(Leaf::child_span == Page::size);

struct Shadow {
  Root root;
  std::mutex mutex;
  std::map<Address, Record> births;
  std::vector<std::unique_ptr<Page>> retired;
};

Shadow& shadow() {
  static Shadow& instance = *new Shadow;
  return instance;
}

template <typename Child, typename Make>
Child& child_in(std::atomic<Child*>& place, Make make) {
  Child* found = place.load(std::memory_order_acquire);
  if (found != nullptr) return *found;
  std::unique_ptr<Child> made = make();
  return place.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
}

std::unique_ptr<Page> make_page(Address address) {
  auto page = std::make_unique<Page>();
  const std::optional<Allocation> allocation = allocations().find(address);
  page->may_be_undefined = allocation && starts_undefined(*allocation);
  page->is_on_host = allocation && allocation->is_host_accessible();
  if (allocation && allocation->kind == MemoryKind::pool) {
    const std::scoped_lock lock{shadow().mutex};
    if (const auto birth = shadow().births.find(allocation->address); birth != shadow().births.end())
      page->whole.set(0, birth->second);
  }
  return page;
}

template <typename Node, typename Visit>
void visit_places(Node& node, Address begin, Address end, const Visit& visit) {
  for (Address at = begin, next = 0; at < end; at = next) {
    next = std::min(end, (at / Node::child_span + 1) * Node::child_span);
    auto* child = node.at(at).load(std::memory_order_acquire);
    if (child == nullptr) continue;
    if constexpr (std::is_same_v<Node, Leaf>) {
      visit(node.at(at), *child, at, next);
    } else {
      visit_places(*child, at, next, visit);
    }
  }
}

bool are_zero(std::span<const uint8_t> bytes) {
  uint8_t any = 0;
  for (const uint8_t byte : bytes) any |= byte;
  return any == 0;
}

}  // namespace

void Page::split() {
  cells_ = std::make_unique<decltype(cells_)::element_type>();
  cells_->fill(whole);
}

void Page::read_undefined(Address address, std::span<uint8_t> bits) const {
  if (undefined_) {
    std::memcpy(bits.data(), &(*undefined_)[address % size], bits.size());
  } else {
    std::ranges::fill(bits, may_be_undefined ? 0xff : 0);
  }
}

void Page::write_undefined(Address address, size_t length, const uint8_t* bits) {
  if (is_on_host || (bits == nullptr && !may_be_undefined)) return;
  if (bits != nullptr || length != size) {
    if (!undefined_) (undefined_ = std::make_unique<Bytes>())->fill(may_be_undefined ? 0xff : 0);
    uint8_t* own = &(*undefined_)[address % size];
    bits != nullptr ? std::memcpy(own, bits, length) : std::memset(own, 0, length);
    if (bits != nullptr) may_be_undefined = true;
    // Most pages are filled from start to end.
    if ((address + length) % size != 0 || !are_zero(*undefined_)) return;
  }
  undefined_.reset();
  may_be_undefined = false;
}

Page& page_at(Address address) {
  Bough& bough = child_in(shadow().root.at(address), std::make_unique<Bough>);
  Twig& twig = child_in(bough.at(address), std::make_unique<Twig>);
  Leaf& leaf = child_in(twig.at(address), std::make_unique<Leaf>);
  return child_in(leaf.at(address), [&] { return make_page(address); });
}

Page* existing_page_at(Address address) {
  Page* found = nullptr;
  visit_places(shadow().root, address, address + 1,
               [&](auto& /*place*/, Page& page, Address, Address) { found = &page; });
  return found;
}

void for_each_existing_page(Address begin, Address end,
                            const std::function<void(Page&, Address, Address)>& visit) {
  visit_places(shadow().root, begin, end,
               [&](auto& /*place*/, Page& page, Address from, Address to) { visit(page, from, to); });
}

// A page that is covered in part may have another allocation in it.
void forget_range(Address begin, Address end) {
  Shadow& all = shadow();
  visit_places(all.root, begin, end, [&](std::atomic<Page*>& place, Page& page, Address from, Address to) {
    if (to - from == Page::size || !allocations().overlaps(from / Page::size * Page::size, Page::size)) {
      if (place.exchange(nullptr) != &page) return;
      page.is_retired = true;
      const std::scoped_lock lock{all.mutex};
      all.retired.emplace_back(&page);
      return;
    }
    const std::scoped_lock lock{page};
    for (Address word = from; word < to; word += 4) page.cell(word) = {};
    if (page.released) page.released->erase(page.released->lower_bound(from), page.released->lower_bound(to));
    page.write_undefined(from, to - from, nullptr);
    const std::optional<Allocation> owner = allocations().find(from);
    if (owner && starts_undefined(*owner))
      page.write_undefined(from, to - from, std::vector<uint8_t>(to - from, 0xff).data());
  });
  const std::scoped_lock lock{all.mutex};
  all.births.erase(begin);
}

void mark_undefined(Address begin, Address end) {
  Page::Bytes ones;
  ones.fill(0xff);
  for (Address at = begin, next = 0; at < end; at = next) {
    next = std::min(end, round_up(at + 1, Page::size));
    Page& page = page_at(at);
    const std::scoped_lock lock{page};
    page.write_undefined(at, next - at, ones.data());
  }
}

void note_birth(Address begin, const Record& write) {
  const std::scoped_lock lock{shadow().mutex};
  shadow().births[begin] = write;
}

void free_retired_pages() {
  const std::scoped_lock lock{shadow().mutex};
  shadow().retired.clear();
}

}  // namespace opencudart::cpu::checkers
