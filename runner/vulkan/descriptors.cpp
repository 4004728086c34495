#include "runner/vulkan/descriptors.h"

namespace clprintf2vk::vulkan {

OwnedSetLayout CreateSetLayout(VkDevice device, std::span<const Binding> bindings, uint32_t set) {
  std::vector<VkDescriptorSetLayoutBinding> members;
  for (const Binding& binding : bindings) {
    if (binding.set != set) continue;
    members.push_back({binding.binding, binding.type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  return Create<OwnedSetLayout>(
      device, vkCreateDescriptorSetLayout, "vkCreateDescriptorSetLayout",
      VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                      .bindingCount = static_cast<uint32_t>(members.size()),
                                      .pBindings = members.data()});
}

DescriptorSet::DescriptorSet(VkDevice device, std::span<const Binding> bindings,
                             std::span<const Descriptor> descriptors, uint32_t set)
    : layout_(CreateSetLayout(device, bindings, set)) {
  std::vector<VkDescriptorPoolSize> sizes;
  for (const Binding& binding : bindings) {
    if (binding.set == set) sizes.push_back({binding.type, 1});
  }
  pool_ = Create<OwnedDescriptorPool>(
      device, vkCreateDescriptorPool, "vkCreateDescriptorPool",
      VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                 .maxSets = 1,
                                 .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                 .pPoolSizes = sizes.data()});
  VkDescriptorSetLayout layout = layout_.get();
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pool_.get(),
      .descriptorSetCount = 1,
      .pSetLayouts = &layout};
  Check(vkAllocateDescriptorSets(device, &allocation, &set_), "vkAllocateDescriptorSets");

  for (size_t i = 0; i < bindings.size(); ++i) {
    if (bindings[i].set != set) continue;
    const VkWriteDescriptorSet write{
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set_,
        .dstBinding = bindings[i].binding,
        .descriptorCount = 1,
        .descriptorType = bindings[i].type,
        .pImageInfo = std::get_if<VkDescriptorImageInfo>(&descriptors[i]),
        .pBufferInfo = std::get_if<VkDescriptorBufferInfo>(&descriptors[i]),
        .pTexelBufferView = std::get_if<VkBufferView>(&descriptors[i])};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
}

void DescriptorSet::Bind(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t set) const {
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, set, 1, &set_, 0,
                          nullptr);
}

}  // namespace clprintf2vk::vulkan
