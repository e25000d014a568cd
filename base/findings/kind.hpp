// The kinds of mistake that `opencudart check` tells apart.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>

namespace opencudart::findings {

enum class Kind {
  race,
  same_value,
  stream_race,
  host_race,
  uninitialised,
  overrun,
  use_after_free,
  sync,
  api,
  fault,
  nan,
  leak
};

struct KindName {
  std::string_view name;
  std::string_view meaning;
};

inline constexpr std::array<KindName, 12> kind_names{{
    {"race", "Two threads of a kernel use the same memory, and nothing orders them"},
    {"same-value", "A race in which the writes store the same value"},
    {"stream-race", "Work in two streams uses the same memory, and nothing orders it"},
    {"host-race", "The host uses pinned or managed memory before it has waited for the device"},
    {"uninitialised", "A value that was never written is used"},
    {"overrun", "An access lies outside its variable or allocation, or is misaligned"},
    {"use-after-free", "Memory is used after it was freed"},
    {"sync", "A barrier or a warp function is misused"},
    {"api", "An error was never read, or the host used a device pointer"},
    {"fault", "A kernel failed for another reason, such as an assertion"},
    {"nan", "A NaN or an infinity is made from finite values"},
    {"leak", "A resource was never released"},
}};

constexpr std::string_view name_of(Kind kind) { return kind_names[static_cast<size_t>(kind)].name; }

// As people type it: in any case, in the plural, with _ for -, or in the American spelling.
std::optional<Kind> kind_named(std::string_view word);

// A setting's kind: "race, sync", "!uninitialised", "all" or "default, same-value".
struct KindFilter {
  using Value = std::bitset<kind_names.size()>;

  static constexpr Value by_default{~(1ULL << static_cast<size_t>(Kind::same_value) |
                                      1ULL << static_cast<size_t>(Kind::nan) |
                                      1ULL << static_cast<size_t>(Kind::leak))};

  [[nodiscard]] static std::optional<Value> parse(std::string_view text);
  [[nodiscard]] static std::string expected();
};

}  // namespace opencudart::findings
