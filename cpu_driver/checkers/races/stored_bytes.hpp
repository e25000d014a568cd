// What a store or an atomic is about to do to its bytes.
#pragma once

#include <cstring>

#include "cpu_driver/interpreter/observer.hpp"

namespace opencudart::cpu::checkers {

using StoredBytes = std::array<std::byte, 16>;

inline StoredBytes bytes_stored_by(const Warp& warp, const WarpAccess& access, unsigned lane) {
  const size_t count = access.op.source_count - 1;
  const size_t element = access.effect.size / count;
  StoredBytes bytes{};
  for (size_t index = 0; index < count; ++index) {
    const std::byte* row = warp.row<std::byte>(access.op.source(1 + index));
    std::memcpy(&bytes[index * element], row + lane * std::max(element, sizeof(Word)), element);
  }
  return bytes;
}

// As another lane of the same op stores there, or else as are there now.
inline bool stores_same_bytes(const Warp& warp, const WarpAccess& access, unsigned lane,
                              std::optional<unsigned> other) {
  if (access.effect.kind != ir::Effect::Kind::store) return false;
  const StoredBytes own = bytes_stored_by(warp, access, lane);
  if (other && has_lane(access.lanes, *other) && access.addresses[*other] == access.addresses[lane])
    return own == bytes_stored_by(warp, access, *other);
  return std::memcmp(own.data(), access.pointers[lane], access.effect.size) == 0;
}

// A narrow atomic works on its whole word. This gives the offset and the size of what it can change.
inline std::pair<unsigned, unsigned> changed_bytes(const Warp& warp, const WarpAccess& access,
                                                   unsigned lane) {
  const Word first = warp.row<Word>(access.op.source(1))[lane];
  const Word last = warp.row<Word>(access.op.source(access.op.source_count - 1))[lane];
  const ir::Update update = access.effect.update;
  const Word whole = access.effect.size == 2 ? 0xffff : 0xffff'ffff;
  const Word bits = whole & (update == ir::Update::compare_and_swap ? first ^ last
                             : update == ir::Update::bit_and        ? ~first
                                                                    : first);
  if (bits == 0) return {0, 0};
  const unsigned offset = std::countr_zero(bits) / 8;
  return {offset, (std::bit_width(bits) + 7) / 8 - offset};
}

}  // namespace opencudart::cpu::checkers
