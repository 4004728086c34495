#include "runner/vulkan/pipeline.h"

#include <algorithm>
#include <utility>

namespace clprintf2vk::vulkan {
ComputeShader::ComputeShader(VkDevice device, std::span<const uint32_t> module, std::string entry,
                             std::span<const Binding> bindings, uint32_t push_constant_size)
    : device_(device), entry_(std::move(entry)) {
  module_ = Create<OwnedShaderModule>(
      device_, vkCreateShaderModule, "vkCreateShaderModule",
      VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                               .codeSize = module.size_bytes(),
                               .pCode = module.data()});
  uint32_t set_count = 0;
  for (const Binding& binding : bindings) set_count = std::max(set_count, binding.set + 1);
  std::vector<VkDescriptorSetLayout> layouts;
  layouts.reserve(set_count);
  for (uint32_t set = 0; set < set_count; ++set) {
    layouts.push_back(set_layouts_.emplace_back(CreateSetLayout(device, bindings, set)).get());
  }
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_size};
  layout_ = Create<OwnedPipelineLayout>(
      device_, vkCreatePipelineLayout, "vkCreatePipelineLayout",
      VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = static_cast<uint32_t>(layouts.size()),
                                 .pSetLayouts = layouts.data(),
                                 .pushConstantRangeCount = push_constant_size > 0 ? 1U : 0U,
                                 .pPushConstantRanges = &range});
}

VkPipeline ComputeShader::Find(const Specialization& specialization) const {
  const auto found = pipelines_.find(specialization);
  return found == pipelines_.end() ? VK_NULL_HANDLE : found->second.get();
}

VkPipeline ComputeShader::Compile(const Specialization& specialization) {
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint64_t> data;
  for (const auto& [id, value] : specialization.constants) {
    entries.push_back({id, static_cast<uint32_t>(data.size() * sizeof(uint64_t)), value.size});
    data.push_back(value.bits);
  }
  const VkSpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(),
                                       data.size() * sizeof(uint64_t), data.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroup{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
      .requiredSubgroupSize = specialization.subgroup_size};
  constexpr VkPipelineShaderStageCreateFlags kFullSubgroups =
      VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = specialization.subgroup_size != 0 ? &subgroup : nullptr,
                .flags = specialization.full_subgroups ? kFullSubgroups : 0,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module_.get(),
                .pName = entry_.c_str(),
                .pSpecializationInfo = &constants},
      .layout = layout_.get()};
  VkPipeline handle = VK_NULL_HANDLE;
  Check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
        "vkCreateComputePipelines");
  pipelines_[specialization] = OwnedPipeline(handle, {device_});
  return handle;
}

}  // namespace clprintf2vk::vulkan
