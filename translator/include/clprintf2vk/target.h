#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"

namespace clprintf2vk {

/// A fault or gap of some driver that translation works around. QuirkNames lists them.
enum class Quirk : uint32_t;

/// The device that a module is translated for. The default is portable: it may use any feature,
/// which the reflection then lists, and it has every workaround that is right on every device.
struct Target {
  struct Limits {
    uint32_t subgroup_size = 0;  ///< 0 if it is not known.
    uint32_t push_constant_bytes = 128;
    /// The float widths for which a shader may ask for each of Vulkan's float controls.
    std::set<uint32_t> preserves_subnormals{};
    std::set<uint32_t> preserves_signed_zero_inf_nan{32, 64};
    std::set<uint32_t> rounds_to_nearest{};
    std::set<uint32_t> rounds_toward_zero{};

    bool operator==(const Limits&) const = default;
  };

  /// False for one known device, on which a workaround need not suit any other.
  bool is_portable = true;
  /// By Vulkan's names, such as "shaderFloat64" and "VK_SUBGROUP_FEATURE_VOTE_BIT".
  std::set<std::string, std::less<>> missing_features{};
  Limits limits{};
  uint64_t quirks = ~uint64_t{0};  ///< One bit for each Quirk.

  bool HasFeature(std::string_view name) const { return !missing_features.contains(name); }
  bool Has(Quirk quirk) const { return (quirks & Bit(quirk)) != 0; }
  void Set(Quirk quirk, bool on) { quirks = on ? quirks | Bit(quirk) : quirks & ~Bit(quirk); }
  static uint64_t Bit(Quirk quirk) { return uint64_t{1} << static_cast<uint32_t>(quirk); }

  bool operator==(const Target&) const = default;
};

/// What Vulkan says a device is.
struct DriverIdentity {
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint32_t driver_id = 0;  ///< A VkDriverId.
  std::string driver_info{};
  std::string device_name{};
  uint32_t subgroup_size = 0;
  /// LLVM uses no gather instruction on the host's processor, where a software driver runs.
  bool host_lacks_gathers = false;
};

/// The value of Target::quirks for a device.
uint64_t QuirksOf(const DriverIdentity& driver);

/// Such as "folded-zeros", in the order of their bits.
std::vector<std::string_view> QuirkNames();
std::optional<Quirk> QuirkNamed(std::string_view name);

/// The value of a launch constant that tells a kernel about its device, or no value for one that
/// describes the launch.
std::optional<uint32_t> DeviceConstant(LaunchConstant::Kind kind, const Target& target);

}  // namespace clprintf2vk
