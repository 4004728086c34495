#pragma once

#include "runner/runtime/bound_arguments.h"
#include "runner/vulkan/physical_device.h"

// What Vulkan and the device allow of a shader's images and samplers. A driver that is asked for
// more gives any result that it likes. The errors do not name the argument.

namespace clprintf2vk::runtime {

/// Throws Error unless the device can use this format as the parameter does.
void CheckTextureFormat(const Parameter& parameter, ImageFormat format,
                        const vulkan::PhysicalDevice& device);

/// Whether it is a feature for storage images with no format, which declaring one does without.
bool IsForUndeclaredFormats(std::string_view feature);

/// The formats, by parameter, that the shader leaves open and that this device must be told.
std::map<size_t, ImageFormat> FormatsToDeclare(const Kernel& kernel,
                                               const BoundArguments& arguments,
                                               const vulkan::PhysicalDevice& device);

/// Throws Error unless the sampler of `parameter` suits each texture that it is used with. Returns
/// whether those hold integers.
bool CheckSampler(const Kernel& kernel, const BoundArguments& arguments, size_t parameter,
                  const Sampler& sampler, const vulkan::PhysicalDevice& device);

}  // namespace clprintf2vk::runtime
