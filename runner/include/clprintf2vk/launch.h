#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/message.h"
#include "clprintf2vk/reflection.h"

// What run.h and runtime.h share.

namespace clprintf2vk {

struct LocalArgument {
  uint64_t size = 0;  ///< Bytes.
};

struct NullArgument {};

/// The range of work-items. The longest of the three lists gives the number of dimensions.
struct Launch {
  std::vector<uint64_t> global{1};
  std::vector<uint64_t> local{};  ///< Empty picks a size. It need not divide `global`.
  std::vector<uint64_t> offset{};
};

/// Where the kernel's output goes. Callbacks run on the calling thread, after the kernel has ended,
/// and an exception from one passes through.
struct Output {
  /// Receives the text in large blocks of whole calls.
  std::function<void(std::string_view)> on_text{};
  /// Receives each call by itself. If set, `on_text` is not used.
  MessageCallback on_message{};

  std::optional<WorkItem> only{};  ///< Print from this global id alone.
  bool sort = false;               ///< Order by work-item, x fastest.
  bool tag = false;                ///< Start each call's text with its work-item and source line.
  bool json = false;               ///< Make each call's text one JSON object.
};

/// Names a resource of the shader that no argument can supply, if it has one.
std::optional<std::string> WhyUnbindable(const Kernel& kernel);

using WarningCallback = std::function<void(std::string_view)>;

/// The most that one launch's records may take. A record is 4 bytes plus its operands.
inline constexpr uint64_t kMaxRecordBytes = uint64_t{1} << 30;

struct DeviceInfo {
  std::string name;
  std::string type;    ///< "discrete GPU", "integrated GPU", "virtual GPU", "CPU" or "other".
  std::string driver;  ///< Name and version.
  std::string api_version;
  std::string problem;      ///< Why it cannot run kernels, or empty if it can.
  bool is_default = false;  ///< The one that an empty device name picks.
  uint32_t subgroup_size = 0;
  std::vector<std::string> missing_features{};  ///< As in Target.
};

/// Every Vulkan device, in the order that RuntimeOptions::name counts them.
std::vector<DeviceInfo> ListDevices();

struct RuntimeOptions {
  /// An index into ListDevices or part of a name. Empty picks the best GPU, and failing that a CPU.
  std::string name{};
  /// Run under the layer's full validation, and fail on any error that it reports.
  bool validate = false;
  /// Act as if the device lacked these features, such as "shaderFloat64", or these quirks.
  std::vector<std::string> masked_features{};
};

/// Every name that RuntimeOptions::masked_features can act on.
std::vector<std::string> MaskableFeatures();

}  // namespace clprintf2vk
