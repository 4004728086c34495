#include "runner/hosted/settings.h"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "clprintf2vk/fail.h"
#include "runner/platform/symbol_names.h"

namespace clprintf2vk::hosted {
namespace {

using nlohmann::json;

template <typename Visitor>
void ForEachMember(auto& settings, Visitor visit) {
  visit("device", settings.runtime.name);
  visit("validate", settings.runtime.validate);
  visit("without", settings.runtime.masked_features);
  visit("uses_layer", settings.uses_layer);
  visit("entries", settings.entries);
  visit("checks", settings.checks);
  visit("only", settings.only);
  visit("sort", settings.sort);
  visit("tag", settings.tag);
  visit("json", settings.json);
  visit("timeout", settings.timeout_seconds);
  visit("capture", settings.capture_folder);
}

}  // namespace

bool Settings::AppliesTo(const std::string& kernel) const {
  if (entries.empty()) return true;
  const Spellings spellings = SpellingsOf(kernel);
  return std::ranges::find_first_of(entries, spellings) != entries.end();
}

std::string Encode(const Settings& settings) {
  json members{{"version", CLPRINTF2VK_VERSION}};
  ForEachMember(settings, [&](const char* name, const auto& value) { members[name] = value; });
  // As CBOR in hexadecimal, because a path may hold bytes that JSON's text cannot.
  std::string text;
  for (const uint8_t byte : json::to_cbor(members)) text += fmt::format("{:02x}", byte);
  return text;
}

Settings SettingsFromEnvironment() {
  const char* variable = std::getenv(kSettingsVariable);
  if (variable == nullptr) return {};
  Settings settings{.is_supervised = true};
  try {
    std::vector<uint8_t> bytes;
    for (std::string_view rest = variable; rest.size() >= 2; rest.remove_prefix(2))
      bytes.push_back(std::stoi(std::string(rest.substr(0, 2)), nullptr, 16));
    const json members = json::from_cbor(bytes);
    if (members.at("version") == CLPRINTF2VK_VERSION) {
      ForEachMember(settings,
                    [&](const char* name, auto& value) { members.at(name).get_to(value); });
      return settings;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it fails below.
  }
  Fail(ErrorCode::kInvalidArgument, "{} was not set by the vk-run of release {}", kSettingsVariable,
       CLPRINTF2VK_VERSION);
}

}  // namespace clprintf2vk::hosted
