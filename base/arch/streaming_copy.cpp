#include "base/arch/streaming_copy.hpp"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

#include "base/arch/processor.hpp"

namespace opencudart::arch {

#ifdef __x86_64__

void streaming_copy(std::byte* to, const std::byte* from, size_t count) {
  // Only whole cache lines are streamed: a partial one would have to be read first.
  const size_t head = std::min(count, -reinterpret_cast<uintptr_t>(to) % cache_line_size);
  std::memcpy(to, from, head);
  size_t at = head;
  for (; count - at >= cache_line_size; at += cache_line_size) {
    // The processor does not read ahead across pages by itself.
    __builtin_prefetch(from + at + page_size() / 2);
    auto* out = reinterpret_cast<__m128i*>(to + at);
    const auto* in = reinterpret_cast<const __m128i*>(from + at);
#pragma GCC unroll 4
    for (size_t part = 0; part < cache_line_size / sizeof(__m128i); ++part)
      _mm_stream_si128(out + part, _mm_loadu_si128(in + part));
  }
  std::memcpy(to + at, from + at, count - at);
  _mm_sfence();  // Streamed stores are not ordered by the release that announces them.
}

#else

// These cores stream a run of whole lines by themselves.
void streaming_copy(std::byte* to, const std::byte* from, size_t count) { std::memcpy(to, from, count); }

#endif

}  // namespace opencudart::arch
