#pragma once

#include "runner/attempt.h"
#include "runner/vulkan/physical_device.h"

namespace clprintf2vk {

/// Whether the kernel should be translated again without 8-bit and 16-bit types.
bool NeedsWideTypes(const Job& job, const vulkan::PhysicalDevice& device);

/// Throws an Error, with the limit and the request, if the device cannot do the launch.
void CheckLaunch(const Job& job, const vulkan::PhysicalDevice& device);

/// The part of the job's plan for its stream that this device can follow.
transport::StreamOptions FitStream(const Job& job, const vulkan::PhysicalDevice& device,
                                   bool has_layer);

/// The module to give the driver. Throws Error if the device lacks a feature that it needs.
spirv::Words FitModule(const Job& job, const vulkan::PhysicalDevice& device,
                       const transport::StreamOptions& stream);

}  // namespace clprintf2vk
