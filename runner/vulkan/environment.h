#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "runner/platform/file_handle.h"

namespace clprintf2vk::vulkan {

struct LayerSettings {
  uint32_t printf_bytes = 0;  ///< The size of the layer's buffer for each dispatch.
  bool validate = false;      ///< Leave its checks on.
};

/// While it lives, the loader and the validation layer see our settings and none of the user's.
/// The environment outranks all that an application can pass through the API, and layers before
/// 1.3.283 take their buffer size from a settings file alone. Only one exists at a time.
class SettingsScope {
 public:
  explicit SettingsScope(const std::optional<LayerSettings>& layer);
  SettingsScope(const SettingsScope&) = delete;
  SettingsScope& operator=(const SettingsScope&) = delete;
  ~SettingsScope();

 private:
  /// A null `value` removes the variable.
  void Set(const std::string& name, const char* value);
  void HideUserSettings();

  std::unique_lock<std::mutex> lock_;
  FileHandle file_;
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace clprintf2vk::vulkan
