#include "cli/check/sarif.hpp"

#include <fmt/core.h>

#include <cctype>
#include <nlohmann/json.hpp>

namespace opencudart::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string uri_of(const std::filesystem::path& file, const std::filesystem::path& root) {
  const std::filesystem::path relative = file.lexically_normal().lexically_proximate(root);
  const bool is_outside = file.is_absolute() && *relative.begin() == "..";
  std::string uri = is_outside ? "file://" : "";
  for (const unsigned char c : (is_outside ? file.lexically_normal() : relative).string()) {
    const bool is_plain = std::isalnum(c) != 0 ||
                          std::string_view{"/-._~"}.find(static_cast<char>(c)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

Json result_of(const findings::Log::Entry& entry, const std::filesystem::path& root) {
  const findings::Finding& finding = entry.finding;
  // Braces and brackets mean something in a message.
  std::string message;
  for (const char c : finding.text(""))
    message += c == '{' || c == '}'   ? std::string(2, c)
               : c == '[' || c == ']' ? std::string{'\\', c}
                                      : std::string(1, c);
  Json result{{"ruleId", name_of(finding.kind)},
              {"level", "error"},
              {"message", {{"text", message}}},
              {"occurrenceCount", std::max<uint64_t>(entry.count, 1)}};
  if (entry.is_suppressed) result["suppressions"].push_back({{"kind", "external"}});
  for (const findings::Place& place : finding.places) {
    if (place.file.empty()) continue;
    Json location{{"physicalLocation",
                   {{"artifactLocation", {{"uri", uri_of(place.file, root)}}},
                    {"region", {{"startLine", place.line}}}}}};
    const char* list = result.contains("locations") ? "relatedLocations" : "locations";
    if (std::ranges::count(result[list], location) == 0) result[list].push_back(std::move(location));
  }
  return result;
}

}  // namespace

std::string to_sarif(const findings::Log& log, const std::filesystem::path& root) {
  Json driver{{"name", "opencudart"}, {"version", OPENCUDART_VERSION}};
  for (const auto& [name, meaning] : findings::kind_names)
    driver["rules"].push_back({{"id", name}, {"shortDescription", {{"text", meaning}}}});
  Json run{{"tool", {{"driver", driver}}}, {"results", Json::array()}};
  for (const findings::Log::Entry& entry : log.entries) run["results"].push_back(result_of(entry, root));
  return Json{{"version", "2.1.0"}, {"runs", Json::array({run})}}.dump(-1, ' ', false,
                                                                       Json::error_handler_t::replace) +
         '\n';
}

}  // namespace opencudart::cli
