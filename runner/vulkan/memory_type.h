#pragma once

#include <initializer_list>

#include "runner/vulkan/physical_device.h"

namespace clprintf2vk::vulkan {

/// One of the `allowed` types, with the first of `preferences` that any of them has.
uint32_t FindMemoryType(const PhysicalDevice& device, uint32_t allowed,
                        std::initializer_list<VkMemoryPropertyFlags> preferences);

}  // namespace clprintf2vk::vulkan
