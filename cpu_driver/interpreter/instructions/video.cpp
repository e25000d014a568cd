// The video instructions, on whole words or on their halves or bytes, in the forms without operand selectors.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

struct Video {
  enum class Kind : uint8_t { add, sub, avrg, absdiff, min, max, shl, shr, eq, ne, lt, le, gt, ge };

  Kind kind;
  uint8_t bits;  // Of an element.
  bool result_is_signed;
  bool a_is_signed;
  bool b_is_signed;
  bool saturates;
  bool accumulates;
};

int64_t primary(Video::Kind kind, int64_t a, int64_t b) {
  switch (kind) {
    using enum Video::Kind;
    case add: return a + b;
    case sub: return a - b;
    case avrg: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case absdiff: return std::abs(a - b);
    case min: return std::min(a, b);
    case max: return std::max(a, b);
    case shl: return a << std::min<int64_t>(b, 32);
    case shr: return a >> std::min<int64_t>(b, 32);
    case eq: return a == b;
    case ne: return a != b;
    case lt: return a < b;
    case le: return a <= b;
    case gt: return a > b;
    case ge: return a >= b;
  }
  return 0;
}

Word run_video(Video video, Word a, Word b, Word c) {
  const int64_t range = int64_t{1} << video.bits;
  Word result = video.accumulates ? c : 0;
  for (unsigned start = 0; start < 32; start += video.bits) {
    const auto element = [&](Word word, bool is_signed) {
      const int64_t value = (word >> start) & (range - 1);
      return is_signed && value >= range / 2 ? value - range : value;
    };
    int64_t value = primary(video.kind, element(a, video.a_is_signed), element(b, video.b_is_signed));
    const int64_t least = video.result_is_signed ? -range / 2 : 0;
    if (video.saturates) value = std::clamp(value, least, least + range - 1);
    result += video.accumulates ? value : (value & (range - 1)) << start;
  }
  return result;
}

void decode_video(Decoder& d) {
  constexpr std::array<std::string_view, 8> names{"vadd", "vsub", "vavrg", "vabsdiff",
                                                  "vmin", "vmax", "vshl",  "vshr"};
  const std::string_view opcode = d.instruction().opcode;
  const bool compares = opcode.starts_with("vset");
  size_t kind =
      std::ranges::find_if(names, [&](auto name) { return opcode.starts_with(name); }) - names.begin();
  if (compares) kind += d.which({"eq", "ne", "lt", "le", "gt", "ge"});
  const uint8_t bits = opcode.ends_with('4') ? 8 : opcode.ends_with('2') ? 16 : 32;
  // The GPU does not saturate the sum of two unsigned words, whatever the manual says.
  const bool saturates = d.has("sat") && (!d.is("vadd") || d.has("s32"));
  const Video video{
      static_cast<Video::Kind>(kind), bits,      d.type(0).is_signed(), d.type(compares ? 0 : 1).is_signed(),
      d.last_type().is_signed(),      saturates, d.has("add")};
  const Value c = bits < 32 || video.accumulates ? d.source(3, Width::word) : d.literal(0, Width::word);
  d.compute(d.result(0, Width::word), per_lane<run_video>(),
            {d.source(1, Width::word), d.source(2, Width::word), c}, video);
}

}  // namespace

void add_video_forms(FormTable& table) {
  const std::string types = " u32|s32 u32|s32 u32|s32";
  table.add("vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2" + types + " sat|add?", decode_video);
  table.add("vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4" + types + " sat|add?", decode_video);
  table.add("vset2|vset4 u32|s32 u32|s32 eq|ne|lt|le|gt|ge add?", decode_video);
  table.add("vadd|vsub|vabsdiff|vmin|vmax" + types + " sat|add?", decode_video);
  table.add("vshl|vshr u32 u32 u32 clamp add?", decode_video);
}

}  // namespace opencudart::cpu
