#include <doctest/doctest.h>

#include <algorithm>

#include "base/arch/processor.hpp"
#include "base/arch/streaming_copy.hpp"
#include "runtime/memory/block_cache.hpp"
#include "runtime/memory/host_pages.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

TEST_CASE("streaming copies exactly its bytes, at every alignment") {
  std::array<std::byte, 400> source{};
  std::ranges::generate(source, [next = 0]() mutable { return static_cast<std::byte>(++next % 251 + 1); });
  for (size_t offset = 0; offset < 64; ++offset) {
    for (const size_t count : {0, 1, 63, 64, 65, 300}) {
      alignas(arch::cache_line_size) std::array<std::byte, 400> streamed{};
      std::array<std::byte, 400> expected{};
      arch::streaming_copy(&streamed[offset], &source[3], count);
      std::copy_n(&source[3], count, &expected[offset]);
      CHECK((streamed == expected));
    }
  }
}

TEST_CASE("the cache is bounded in bytes and in blocks, and gives up the oldest first") {
  const auto block = [](uintptr_t number, size_t size) {
    return CachedBlock{{Memory::device, size, 0, ContextId{1}}, reinterpret_cast<void*>(number << 32)};
  };
  BlockCache cache;
  CHECK(cache.keep(block(1, BlockCache::most_bytes + 1)).size() == 1);
  CHECK(cache.keep(block(2, BlockCache::most_bytes)).empty());
  CHECK(cache.keep(block(3, 16)).at(0).address == block(2, 0).address);
  for (uintptr_t number = 1; number < BlockCache::most_blocks; ++number)
    CHECK(cache.keep(block(10 + number, 16)).empty());
  CHECK(cache.keep(block(4, 16)).at(0).address == block(3, 0).address);
  CHECK(cache.kept_bytes(Memory::device, ContextId{1}) == 16 * BlockCache::most_blocks);
  CHECK(!cache.take({Memory::device, 16, 0, ContextId{2}}));

  // A block shared through any pointer into it is struck off, and so is freed rather than kept.
  const CachedBlock shared = block(5, 16);
  cache.lend(shared);
  CHECK(!cache.recall(Memory::device, static_cast<char*>(shared.address) + 8));
  CHECK(cache.recall(Memory::device, static_cast<char*>(shared.address) + 8, /*anywhere=*/true));
  CHECK(!cache.recall(Memory::device, shared.address));
}
