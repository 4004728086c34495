#include "runner/opencl/device.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <optional>

#include "clprintf2vk/fail.h"
#include "runner/compile/source.h"
#include "runner/hosted/session.h"
#include "runner/opencl/platform.h"
#include "runner/platform/environment.h"

namespace clprintf2vk::opencl {
namespace {

constexpr cl_device_type kKnownTypes = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                       CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                       CL_DEVICE_TYPE_CUSTOM;

cl_uint ParseVendorId(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  cl_uint id = 0;
  const auto [end, error] = std::from_chars(text.begin() + (is_hexadecimal ? 2 : 0), text.end(), id,
                                            is_hexadecimal ? 16 : 10);
  if (error == std::errc() && end == text.end()) return id;
  Fail(ErrorCode::kInvalidArgument,
       "CLPRINTF2VK_VENDOR_ID is '{}', and must be a number such as 0x8086", text);
}

cl_device_type ParseType(std::string_view text) {
  if (text == "cpu" || text == "CPU") return CL_DEVICE_TYPE_CPU;
  if (text == "gpu" || text == "GPU") return CL_DEVICE_TYPE_GPU;
  if (text == "accelerator") return CL_DEVICE_TYPE_ACCELERATOR;
  Fail(ErrorCode::kInvalidArgument,
       "CLPRINTF2VK_DEVICE_TYPE is '{}', and must be cpu, gpu or accelerator", text);
}

/// Null, with the reason reported, if there is none.
Device* Open() {
  try {
    const hosted::Session& session = hosted::Session::Get();
    Device device{.description = session.runtime().info(),
                  .limits = session.runtime().limits(),
                  .target = session.runtime().target(),
                  .checks = session.has_checks()
                                ? std::max(session.settings().checks, hosted::Checks::kDefault)
                                : hosted::Checks::kNone};
    device.has_subgroups = HasExtension(device.target.missing_features, "cl_khr_subgroups");
    device.type = ParseType(
        VariableOr("CLPRINTF2VK_DEVICE_TYPE", device.description.type == "CPU" ? "cpu" : "gpu"));
    const std::string vendor = VariableOr("CLPRINTF2VK_VENDOR_ID", "");
    device.vendor_id = vendor.empty() ? device.limits.vendor_id : ParseVendorId(vendor);
    device.driver_version = VariableOr("CLPRINTF2VK_DRIVER_VERSION", CLPRINTF2VK_VERSION);
    return new Device(std::move(device));
  } catch (const Error& error) {
    hosted::ReportError(error.what());
    return nullptr;
  }
}

std::atomic<cl_device_type> missed_types = 0;

void ExplainMissedType() {
  const cl_device_type wanted = missed_types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU);
  if (wanted == 0 || HasMadeContext()) return;
  hosted::ReportWarning(fmt::format(
      "the program looked for a {0}, and {1} is none\n"
      "  note: CLPRINTF2VK_DEVICE_TYPE={0} makes it say that it is",
      (wanted & CL_DEVICE_TYPE_GPU) != 0 ? "GPU" : "CPU", Device::Get().description.name));
}

}  // namespace

Device& Device::Get() {
  static Device* const device = Open();
  Require(device != nullptr, CL_DEVICE_NOT_FOUND);
  return *device;
}

Device& Device::OfType(cl_device_type wanted) {
  Require(wanted == CL_DEVICE_TYPE_ALL || (wanted != 0 && (wanted & ~kKnownTypes) == 0),
          CL_INVALID_DEVICE_TYPE);
  Device& device = Get();
  if ((wanted & (device.type | CL_DEVICE_TYPE_DEFAULT)) != 0) {
    return device;
  }
  // Many programs ask for one type and then another, so only the end shows whether this mattered.
  if (hosted::Session::Get().settings().is_supervised && missed_types.fetch_or(wanted) == 0)
    std::atexit(ExplainMissedType);
  Refuse(CL_DEVICE_NOT_FOUND);
}

Device& Device::From(cl_device_id handle) {
  Require(handle != nullptr && handle == &Get(), CL_INVALID_DEVICE);
  return Get();
}

size_t Device::max_image_buffer_texels() const {
  constexpr uint64_t kMaxImageBytes = uint64_t{1} << 31;
  return std::min(limits.max_buffer_bytes, kMaxImageBytes) / sizeof(cl_float4);
}

extern "C" {

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id* devices, cl_uint* num_devices) {
  return Guard([&] {
    RequirePlatform(platform);
    Require(devices != nullptr ? num_entries > 0 : num_devices != nullptr, CL_INVALID_VALUE);
    Store(num_devices, 0);
    Store(devices, &Device::OfType(device_type));
    Store(num_devices, 1);
  });
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
  return Guard([&] {
    Reply{param_value_size, param_value, param_value_size_ret}.Send(
        Device::From(device).Info(param_name));
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return IsForkedChild() ? CL_SUCCESS : Guard([&] { Device::From(device); });
}

cl_int clReleaseDevice(cl_device_id device) { return clRetainDevice(device); }

cl_int clGetHostTimer(cl_device_id device, cl_ulong* host_timestamp) {
  return Guard([&] {
    Device::From(device);
    Require(host_timestamp != nullptr, CL_INVALID_VALUE);
    *host_timestamp = Now();
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* device_timestamp,
                               cl_ulong* host_timestamp) {
  return Guard([&] {
    Device::From(device);
    Require(device_timestamp != nullptr && host_timestamp != nullptr, CL_INVALID_VALUE);
    *device_timestamp = *host_timestamp = Now();
  });
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
