#pragma once

#include <chrono>
#include <string>

#include "clprintf2vk/runtime.h"
#include "runner/hosted/settings.h"
#include "runner/opencl/answer.h"

namespace clprintf2vk::opencl {

/// The size of long16, the largest type.
inline constexpr size_t kLargestTypeBytes = 128;
inline constexpr size_t kMaxImageSide = 32768;
inline constexpr size_t kMax3dImageSide = 4096;
inline constexpr size_t kMaxImageLayers = 4096;

/// The platform's one device: that of the hosted::Session.
struct Device : _cl_device_id {
  /// Opens it on first use. Refuses with CL_DEVICE_NOT_FOUND if Vulkan has none.
  static Device& Get();
  /// Likewise, if it is of one of these types.
  static Device& OfType(cl_device_type wanted);
  static Device& From(cl_device_id handle);

  Answer Info(cl_device_info name) const;
  size_t max_image_buffer_texels() const;

  DeviceInfo description;
  DeviceLimits limits;
  Target target;
  bool has_subgroups = false;
  /// The most that any kernel gets.
  hosted::Checks checks = hosted::Checks::kNone;
  // What it says that it is, which the user can override.
  cl_device_type type = 0;
  cl_uint vendor_id = 0;
  std::string driver_version;
};

/// The device's timer is the host's steady clock.
inline cl_ulong Nanoseconds(std::chrono::steady_clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}
inline cl_ulong Now() { return Nanoseconds(std::chrono::steady_clock::now()); }

}  // namespace clprintf2vk::opencl
