#include "runner/hosted/settings.h"

#include <algorithm>
#include <cstdlib>

#include "clprintf2vk/fail.h"
#include "runner/platform/symbol_names.h"
#include "runner/runtime/crossing_members.h"

namespace clprintf2vk::hosted {

CLPRINTF2VK_MEMBERS(Settings, is_supervised, listener, board, runtime, uses_layer, entries, checks,
                    only, sort, tag, json, timeout_seconds, stats, capture_folder)

using nlohmann::json;

bool Settings::AppliesTo(const std::string& kernel) const {
  if (entries.empty()) return true;
  const Spellings spellings = SpellingsOf(kernel);
  return std::ranges::find_first_of(entries, spellings) != entries.end();
}

std::string Encode(const Settings& settings) {
  json members = settings;
  members["version"] = CLPRINTF2VK_VERSION;
  // As CBOR in hexadecimal, because a path may hold bytes that JSON's text cannot.
  std::string text;
  for (const uint8_t byte : json::to_cbor(members)) text += fmt::format("{:02x}", byte);
  return text;
}

Settings SettingsFromEnvironment() {
  const char* variable = std::getenv(kSettingsVariable);
  if (variable == nullptr) return {};
  try {
    std::vector<uint8_t> bytes;
    for (std::string_view rest = variable; rest.size() >= 2; rest.remove_prefix(2))
      bytes.push_back(std::stoi(std::string(rest.substr(0, 2)), nullptr, 16));
    const json members = json::from_cbor(bytes);
    if (members.at("version") == CLPRINTF2VK_VERSION) return members.get<Settings>();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it fails below.
  }
  Fail(ErrorCode::kInvalidArgument, "{} was not set by the vk-run of release {}", kSettingsVariable,
       CLPRINTF2VK_VERSION);
}

}  // namespace clprintf2vk::hosted
