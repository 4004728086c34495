#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clprintf2vk/launch.h"

namespace clprintf2vk::hosted {

enum class Checks { kNone, kDefault, kAll };

/// What vk-run's options ask of a program's launches. The defaults serve a program that has no
/// vk-run above it.
struct Settings {
  bool is_supervised = false;  ///< vk-run is above this process, and sets its exit status.
  RuntimeOptions runtime{};
  bool uses_layer = false;

  /// The kernels that the rest applies to, or none for all. Other kernels get the defaults.
  std::vector<std::string> entries{};
  Checks checks = Checks::kDefault;
  std::vector<uint64_t> only{};  ///< The leading coordinates of a global id.
  bool sort = false;
  bool tag = false;
  bool json = false;
  double timeout_seconds = 0;  ///< 0 for no limit.
  std::string capture_folder{};

  /// Whether `entries` has a spelling of this kernel's name, or is empty.
  bool AppliesTo(const std::string& kernel) const;
};

/// The environment variable that carries them, and its value.
inline constexpr const char* kSettingsVariable = "CLPRINTF2VK_RUN";
std::string Encode(const Settings& settings);
/// Throws Error if the variable comes from another release.
Settings SettingsFromEnvironment();

}  // namespace clprintf2vk::hosted
