#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace clprintf2vk::spirv {

/// What SPIRV-Tools finds wrong with a Vulkan 1.2 module that may use scalar block layout.
std::optional<std::string> FindVulkanViolation(std::span<const uint32_t> module);

}  // namespace clprintf2vk::spirv
