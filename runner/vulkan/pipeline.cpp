#include "runner/vulkan/pipeline.h"

#include <algorithm>
#include <utility>

namespace clprintf2vk::vulkan {
namespace {

std::vector<VkDescriptorSetLayout> Handles(std::span<const OwnedSetLayout> layouts) {
  std::vector<VkDescriptorSetLayout> handles;
  for (const OwnedSetLayout& layout : layouts) handles.push_back(layout.get());
  return handles;
}

}  // namespace

ComputeShader::ComputeShader(VkDevice device, std::span<const uint32_t> module, std::string entry,
                             std::span<const BufferBinding> bindings, uint32_t push_constant_size,
                             std::optional<uint32_t> subgroup_size)
    : device_(device), entry_(std::move(entry)), subgroup_size_(subgroup_size) {
  module_ = Create<OwnedShaderModule>(
      device_, vkCreateShaderModule, "vkCreateShaderModule",
      VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                               .codeSize = module.size_bytes(),
                               .pCode = module.data()});
  CreateDescriptors(bindings);
  const std::vector<VkDescriptorSetLayout> layouts = Handles(set_layouts_);
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_size};
  layout_ = Create<OwnedPipelineLayout>(
      device_, vkCreatePipelineLayout, "vkCreatePipelineLayout",
      VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = static_cast<uint32_t>(layouts.size()),
                                 .pSetLayouts = layouts.data(),
                                 .pushConstantRangeCount = push_constant_size > 0 ? 1U : 0U,
                                 .pPushConstantRanges = &range});
}

void ComputeShader::CreateDescriptors(std::span<const BufferBinding> bindings) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  std::vector<VkDescriptorPoolSize> sizes;
  for (const BufferBinding& binding : bindings) {
    sets.resize(std::max<size_t>(sets.size(), binding.set + 1));
    sets[binding.set].push_back({binding.binding, binding.type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    sizes.push_back({binding.type, 1});
  }
  for (const auto& set : sets) {
    set_layouts_.push_back(
        Create<OwnedSetLayout>(device_, vkCreateDescriptorSetLayout, "vkCreateDescriptorSetLayout",
                               VkDescriptorSetLayoutCreateInfo{
                                   .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                   .bindingCount = static_cast<uint32_t>(set.size()),
                                   .pBindings = set.data()}));
  }
  const auto set_count = static_cast<uint32_t>(sets.size());
  pool_ = Create<OwnedDescriptorPool>(
      device_, vkCreateDescriptorPool, "vkCreateDescriptorPool",
      VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                 .maxSets = set_count,
                                 .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                 .pPoolSizes = sizes.data()});
  const std::vector<VkDescriptorSetLayout> layouts = Handles(set_layouts_);
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pool_.get(),
      .descriptorSetCount = set_count,
      .pSetLayouts = layouts.data()};
  sets_.resize(set_count);
  Check(vkAllocateDescriptorSets(device_, &allocation, sets_.data()), "vkAllocateDescriptorSets");
  for (const BufferBinding& binding : bindings) {
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[binding.set],
                                     .dstBinding = binding.binding,
                                     .descriptorCount = 1,
                                     .descriptorType = binding.type,
                                     .pBufferInfo = &binding.buffer};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  }
}

VkPipeline ComputeShader::Specialize(const Specialization& values) {
  OwnedPipeline& pipeline = pipelines_[values];
  if (pipeline) return pipeline.get();

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint64_t> data;
  for (const auto& [id, value] : values) {
    entries.push_back({id, static_cast<uint32_t>(data.size() * sizeof(uint64_t)), value.size});
    data.push_back(value.bits);
  }
  const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                            data.size() * sizeof(uint64_t), data.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroup{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
      .requiredSubgroupSize = subgroup_size_.value_or(0)};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = subgroup_size_ ? &subgroup : nullptr,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module_.get(),
                .pName = entry_.c_str(),
                .pSpecializationInfo = &specialization},
      .layout = layout_.get()};
  VkPipeline handle = VK_NULL_HANDLE;
  Check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
        "vkCreateComputePipelines");
  pipeline = OwnedPipeline(handle, {device_});
  return handle;
}

void ComputeShader::Bind(VkCommandBuffer commands, VkPipeline pipeline,
                         std::span<const std::byte> push_constants) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, sets_.size(),
                          sets_.data(), 0, nullptr);
  if (push_constants.empty()) return;
  vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constants.size(),
                     push_constants.data());
}

}  // namespace clprintf2vk::vulkan
