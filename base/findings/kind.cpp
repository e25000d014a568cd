#include "base/findings/kind.hpp"

#include <algorithm>

#include "base/settings/kinds.hpp"

namespace opencudart::findings {

std::optional<Kind> kind_named(std::string_view word) {
  std::string name = settings::folded(word);
  std::ranges::replace(name, '_', '-');
  if (name == "uninitialized") return Kind::uninitialised;
  if (name.ends_with('s')) name.pop_back();
  const auto* found = std::ranges::find(kind_names, name, &KindName::name);
  return found != kind_names.end() ? std::optional{static_cast<Kind>(found - kind_names.begin())}
                                   : std::nullopt;
}

std::optional<KindFilter::Value> KindFilter::parse(std::string_view text) {
  Value wanted;
  Value unwanted;
  for (std::string_view item : settings::split(text, ",; ")) {
    if (item.empty()) continue;
    Value& set = item.starts_with('!') || item.starts_with('-') ? unwanted : wanted;
    if (&set == &unwanted) item.remove_prefix(1);
    if (const std::optional<Kind> kind = kind_named(item)) {
      set.set(static_cast<size_t>(*kind));
    } else if (settings::folded(item) == "all") {
      set.set();
    } else if (settings::folded(item) == "default") {
      set |= by_default;
    } else {
      return std::nullopt;
    }
  }
  const Value chosen = (wanted.any() ? wanted : by_default) & ~unwanted;
  return chosen.any() ? std::optional{chosen} : std::nullopt;
}

std::string KindFilter::expected() {
  std::string text = "one or more of all, default";
  for (const KindName& kind : kind_names) (text += ", ") += kind.name;
  return text + "; ! before one leaves it out";
}

}  // namespace opencudart::findings
