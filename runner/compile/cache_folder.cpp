#include "runner/compile/cache_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "clprintf2vk/error.h"
#include "runner/platform/environment.h"
#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;

/// The entries lie in a folder of this name, which changes with their layout.
constexpr const char* kLayoutVersion = "v1";
/// Each shelf is a folder with its own limit, so that making room lists few files.
constexpr size_t kShelves = 16;
constexpr uint64_t kShelfBytes = uint64_t{32} << 20;

std::string Digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

void MakeRoom(const fs::path& shelf) {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(shelf))
    newest_first.emplace(entry.last_write_time(), entry);
  uint64_t bytes = 0;
  for (const auto& [time, entry] : newest_first) {
    bytes += entry.file_size();
    if (bytes > kShelfBytes) fs::remove(entry);
  }
}

}  // namespace

std::optional<CacheFolder> CacheFolder::FromEnvironment() {
  const std::string chosen = VariableOr("CLPRINTF2VK_CACHE", "");
  if (chosen == "off") return std::nullopt;
  if (!chosen.empty()) return CacheFolder(chosen);
  if (const fs::path caches = VariableOr("XDG_CACHE_HOME", ""); caches.is_absolute())
    return CacheFolder(caches / "clprintf2vk");
  if (const fs::path home = VariableOr("HOME", ""); home.is_absolute())
    return CacheFolder(home / ".cache" / "clprintf2vk");
  return std::nullopt;
}

fs::path CacheFolder::PathOf(std::string_view key) const {
  const size_t shelf = std::hash<std::string_view>()(key) % kShelves;
  return root_ / kLayoutVersion / std::to_string(shelf) / Digest(key);
}

// An entry is a digest of the rest, and then a MessagePack array of the strings and the key.

std::optional<std::vector<std::string>> CacheFolder::Find(std::string_view key) const {
  const fs::path path = PathOf(key);
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const std::string entry = ReadFile(path, kShelfBytes);
    const std::string_view body =
        std::string_view(entry).substr(std::min(entry.size(), Digest("").size()));
    if (!entry.starts_with(Digest(body))) return std::nullopt;
    auto strings = nlohmann::json::from_msgpack(body).get<std::vector<std::string>>();
    if (strings.empty() || strings.back() != key) return std::nullopt;
    strings.pop_back();
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return strings;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void CacheFolder::Keep(std::string_view key, const std::vector<std::string>& strings) const {
  nlohmann::json list = strings;
  list.push_back(key);
  std::string body;
  nlohmann::json::to_msgpack(list, body);
  const std::string entry = Digest(body) + body;
  if (entry.size() > kShelfBytes) return;
  try {
    const fs::path path = PathOf(key);
    fs::create_directories(path.parent_path());
    // The entries hold the user's sources.
    fs::permissions(root_ / kLayoutVersion, fs::perms::owner_all);
    const OutputFile file{path, entry};
    WriteFiles({&file, 1});
    MakeRoom(path.parent_path());
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace clprintf2vk
