#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clprintf2vk/launch.h"
#include "runner/platform/host_memory.h"

namespace clprintf2vk::hosted {

enum class Checks { kNone, kDefault, kAll };

/// What vk-run's options ask of a program's launches. The defaults serve a program that has no
/// vk-run above it.
struct Settings {
  bool is_supervised = false;  ///< vk-run is above this process, and sets its exit status.
  std::string listener{};      ///< The name of its Listener.
  HostMemory::Ticket board{};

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
  bool stats = false;
  std::string capture_folder{};

  /// Whether `entries` has a spelling of this kernel's name, or is empty.
  bool AppliesTo(const std::string& kernel) const;
  /// The style of a kernel's text, without `only` and the callbacks.
  Output StyleOfNamed() const { return {.sort = sort, .tag = tag, .json = json}; }
};

/// The size of the layer's buffer for each dispatch. Further text travels directly.
inline constexpr uint32_t kLayerBytes = 4 << 20;

/// The environment variable that carries them, and its value.
inline constexpr const char* kSettingsVariable = "CLPRINTF2VK_RUN";
std::string Encode(const Settings& settings);
/// Throws Error if the variable comes from another release.
Settings SettingsFromEnvironment();

}  // namespace clprintf2vk::hosted
