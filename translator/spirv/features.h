#pragma once

#include <span>
#include <string>
#include <vector>

#include "translator/spirv/instruction.h"

namespace clprintf2vk::spirv {

/// Vulkan's names for the device features and subgroup operations that a module with these
/// capabilities needs, sorted and without repeats. Capabilities that every Vulkan 1.2 device has,
/// that only a property grants, or that we do not know add nothing.
std::vector<std::string> RequiredFeatures(std::span<const spv::Capability> capabilities);

}  // namespace clprintf2vk::spirv
