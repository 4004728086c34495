#pragma once

#include <memory>
#include <utility>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/runtime.h"

namespace clprintf2vk::runtime {

/// What lies behind the handles of clprintf2vk/runtime.h. Each throws Error for an empty one.
struct Handles {
  template <typename Object>
  static const std::shared_ptr<Object>& Require(const std::shared_ptr<Object>& object,
                                                const char* type) {
    if (!object) Fail(ErrorCode::kInvalidArgument, "a {} is used after it was moved from", type);
    return object;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a member.
  }

  static const auto& Of(const Runtime& handle) { return Require(handle.context_, "Runtime"); }
  static const auto& Of(const DeviceBuffer& handle) {
    return Require(handle.buffer_, "DeviceBuffer");
  }
  static const auto& Of(const DeviceModule& handle) {
    return Require(handle.module_, "DeviceModule");
  }
  static const auto& Of(const DeviceKernel& handle) {
    return Require(handle.kernel_, "DeviceKernel");
  }

  static Runtime Wrap(std::shared_ptr<vulkan::Context> context) {
    return Runtime(std::move(context));
  }
  static DeviceBuffer Wrap(std::shared_ptr<vulkan::Buffer> buffer) {
    return DeviceBuffer(std::move(buffer));
  }
};

}  // namespace clprintf2vk::runtime
