#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "runner/vulkan/handle.h"

namespace clprintf2vk::vulkan {

/// The place of one resource among a shader's descriptors.
struct Binding {
  uint32_t set = 0;
  uint32_t binding = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
};

using Descriptor = std::variant<VkDescriptorBufferInfo, VkDescriptorImageInfo, VkBufferView>;

/// The layout of the bindings that lie in `set`, which may be none.
OwnedSetLayout CreateSetLayout(VkDevice device, std::span<const Binding> bindings, uint32_t set);

/// A descriptor set with its descriptors written in. It suits any layout of the same bindings.
class DescriptorSet {
 public:
  /// `descriptors` has an entry for each of `bindings`. Those of other sets are passed over.
  DescriptorSet(VkDevice device, std::span<const Binding> bindings,
                std::span<const Descriptor> descriptors, uint32_t set);

  void Bind(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t set) const;

 private:
  OwnedSetLayout layout_;
  OwnedDescriptorPool pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
};

}  // namespace clprintf2vk::vulkan
