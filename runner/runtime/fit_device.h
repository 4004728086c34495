#pragma once

#include <span>
#include <string>

#include "runner/runtime/bound_arguments.h"
#include "runner/runtime/range.h"
#include "runner/runtime/resident_module.h"
#include "runner/vulkan/descriptors.h"

// Each throws an Error, with the limit and the request, if the device cannot do what is asked.

namespace clprintf2vk::runtime {

void CheckGroups(const Kernel& kernel, const Range& range, const BoundArguments& arguments,
                 const vulkan::PhysicalDevice& device);

void CheckLayout(const Kernel& kernel, std::span<const vulkan::Binding> bindings,
                 const vulkan::PhysicalDevice& device);

void CheckDescriptors(const Kernel& kernel, const BoundArguments& arguments,
                      std::span<const SharedBuffer> buffers, const vulkan::PhysicalDevice& device);

/// `features` are those of the module that the driver is to get.
void CheckFeatures(const Kernel& kernel, std::vector<std::string> features,
                   const vulkan::PhysicalDevice& device);

/// The subgroup size to require for groups of `items` work-items, or 0 to require none.
uint32_t ChooseSubgroupSize(const Kernel& kernel, uint64_t items,
                            const vulkan::PhysicalDevice& device);

}  // namespace clprintf2vk::runtime
