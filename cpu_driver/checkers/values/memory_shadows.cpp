#include "cpu_driver/checkers/values/memory_shadows.hpp"

#include <cstring>
#include <functional>
#include <numeric>

#include "cpu_driver/interpreter/cluster.hpp"

namespace opencudart::cpu::checkers {
namespace {

// An access that was widened may reach past the end of a plane.
constexpr size_t slack = 16;

bool has_any(const uint8_t* bits, unsigned size) {
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), bits, sizeof words);
  return size >= 8 ? (words[0] | (size > 8 ? words[1] : 0)) != 0 : words[0] << (64 - 8 * size) != 0;
}

void clear(uint8_t* bits, unsigned size) {
  if (size == 4) {  // By far the commonest, and one store.
    std::memset(bits, 0, 4);
  } else {
    std::memset(bits, 0, size);
  }
}

}  // namespace

MemoryShadows::MemoryShadows(const Block& block)
    : block_(block), grid_(block.worker().grid), shared_(block.cluster().common<SharedPlane>()) {
  shared_.bits.resize(size_t{block.place_stride()} * grid_.blocks_per_cluster);
  shared_.notes.resize(shared_.bits.size() / 4);
}

// What lies between the variables is another checker's business.
void MemoryShadows::start_block() {
  const Code& code = grid_.code;
  uint8_t* const own = &shared_.bits[offset_of(window::shared)];
  for (const SharedVariable& variable : code.shared_variables)
    std::fill_n(own + variable.begin, variable.size, 0xff);
  if (const uint32_t size = grid_.launch.dynamic_shared_bytes; size != 0)
    std::fill_n(own + code.dynamic_shared_begin, size, 0xff);
  if (std::exchange(shared_.has_notes, false)) std::ranges::fill(shared_.notes, Note{});
}

// In its plane.
uint32_t MemoryShadows::offset_of(Address address) const {
  return window::holds(window::shared, address) ? block_.place_in_cluster(address)
                                                : static_cast<uint32_t>(address);
}

void MemoryShadows::grow_frame(const Warp& warp, uint32_t old_top) {
  const uint32_t top = warp.frame().top;
  if (top <= old_top) return;
  local_.resize(grid_.warps_per_block);
  for (const unsigned lane : LanesOf{warp.active}) {
    Plane& plane = local_[warp.index()][lane];
    plane.bits.resize(std::max(plane.bits.size(), top + slack));
    plane.notes.resize(plane.bits.size() / 4);
    std::fill(&plane.bits[old_top], &plane.bits[top], 0xff);
    std::fill(&plane.notes[old_top / 4], &plane.notes[(top + 3) / 4], Note{});
  }
}

MemoryShadows::Plane* MemoryShadows::plane_of(const Warp& warp, unsigned lane, Address address) {
  if (window::holds(window::shared, address)) return &shared_;
  if (!window::holds(window::local, address) || local_.empty()) return nullptr;
  // Other lanes may have grown the frame.
  Plane& plane = local_[warp.index()][lane];
  if (const size_t needed = warp.local_stride() + slack; plane.bits.size() < needed) {
    plane.bits.resize(needed);
    plane.notes.resize(needed / 4);
  }
  return &plane;
}

// A quick look at the groups of a regular access. False if it cannot tell.
bool MemoryShadows::is_all_defined(const WarpAccess& access) {
  if (access.pattern == Pattern::scattered || access.lanes != all_lanes) return false;
  for (unsigned lane = 0; lane < warp_size; lane += group_size) {
    const Address first = access.addresses[lane];
    const Address last = access.addresses[lane + group_size - 1] + access.effect.size - 1;
    if (window::holds(window::shared, first)) {
      const uint8_t* bits = &shared_.bits[offset_of(first)];
      if (std::reduce(bits, bits + (last - first + 1), uint8_t{0}, std::bit_or{}) != 0) return false;
    } else if (window::any_holds(first) || pages_[first].may_be_undefined.load(std::memory_order_relaxed) ||
               pages_[last].may_be_undefined.load(std::memory_order_relaxed)) {
      return false;
    }
  }
  return true;
}

Mask MemoryShadows::suspects(const Warp& warp, const WarpAccess& access) {
  Mask found = 0;
  if (is_all_defined(access)) return found;
  Address clean_page = UINT64_MAX;
  for (const unsigned lane : LanesOf{access.lanes}) {
    const Address address = access.addresses[lane];
    if (address / Page::size == clean_page) continue;
    bool is_suspect = false;
    if (window::any_holds(address)) {
      const Plane* plane = plane_of(warp, lane, address);
      is_suspect = plane != nullptr && has_any(&plane->bits[offset_of(address)], access.effect.size);
    } else {
      is_suspect = pages_[address].may_be_undefined.load(std::memory_order_relaxed);
      if (!is_suspect) clean_page = address / Page::size;
    }
    if (is_suspect) found |= lane_bits<>[lane];
  }
  return found;
}

void MemoryShadows::define(const Warp& warp, const WarpAccess& access, Mask lanes) {
  if (is_all_defined(access)) return;
  const unsigned size = access.effect.size;
  Address clean_page = UINT64_MAX;
  PageWalk walk{pages_};
  for (const unsigned lane : LanesOf{lanes}) {
    const Address address = access.addresses[lane];
    if (address / Page::size == clean_page) continue;
    if (window::any_holds(address)) {
      if (Plane* plane = plane_of(warp, lane, address)) clear(&plane->bits[offset_of(address)], size);
    } else if (pages_[address].may_be_undefined.load(std::memory_order_relaxed)) {
      walk.move_to(address);
      walk.page().write_undefined(address, size, nullptr);
    } else {
      clean_page = address / Page::size;
    }
  }
}

MemoryShadows::Note MemoryShadows::read(const Warp& warp, unsigned lane, Address address,
                                        std::span<uint8_t> bits) {
  if (window::any_holds(address)) {
    const Plane* plane = plane_of(warp, lane, address);
    const auto offset = offset_of(address);
    plane != nullptr ? std::memcpy(bits.data(), &plane->bits[offset], bits.size())
                     : std::memset(bits.data(), 0, bits.size());
    const auto first = std::ranges::find_if(bits, [](uint8_t it) { return it != 0; });
    return first != bits.end() && plane != nullptr ? plane->notes[(offset + (first - bits.begin())) / 4]
                                                   : Note{};
  }
  PageWalk walk{pages_};
  for (size_t done = 0, part = 0; done < bits.size(); done += part) {
    part = std::min<size_t>(bits.size() - done, Page::size - (address + done) % Page::size);
    walk.move_to(address + done);
    walk.page().read_undefined(address + done, bits.subspan(done, part));
  }
  return {};
}

void MemoryShadows::write(const Warp& warp, unsigned lane, Address address, size_t size, const uint8_t* bits,
                          Note note) {
  if (window::any_holds(address)) {
    Plane* plane = plane_of(warp, lane, address);
    if (plane == nullptr || size == 0) return;
    const auto offset = offset_of(address);
    bits != nullptr ? std::memcpy(&plane->bits[offset], bits, size)
                    : std::memset(&plane->bits[offset], 0, size);
    if (bits != nullptr) std::fill(&plane->notes[offset / 4], &plane->notes[(offset + size + 3) / 4], note);
    shared_.has_notes |= bits != nullptr && plane == &shared_;
    return;
  }
  PageWalk walk{pages_};
  for (size_t done = 0, part = 0; done < size; done += part) {
    part = std::min<size_t>(size - done, Page::size - (address + done) % Page::size);
    walk.move_to(address + done);
    walk.page().write_undefined(address + done, part, bits != nullptr ? bits + done : nullptr);
  }
}

}  // namespace opencudart::cpu::checkers
