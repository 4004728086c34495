#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk {

/// Lists of strings on disk, each under a key, for any number of processes. The least recently used
/// make room for new ones. A folder that cannot be used, or a damaged entry, only finds nothing.
class CacheFolder {
 public:
  /// The folder that the environment names, unless it switches the cache off.
  static std::optional<CacheFolder> FromEnvironment();

  explicit CacheFolder(std::filesystem::path root) : root_(std::move(root)) {}

  std::optional<std::vector<std::string>> Find(std::string_view key) const;
  void Keep(std::string_view key, const std::vector<std::string>& strings) const;

 private:
  std::filesystem::path PathOf(std::string_view key) const;

  std::filesystem::path root_;
};

}  // namespace clprintf2vk
