#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>

#include "tools/bench/workload.h"

// The least that a Vulkan program needs, for the peers that use none of the runner.

#define CALL(function, ...) \
  if (function(__VA_ARGS__) < VK_SUCCESS) Fail(ErrorCode::kSystem, #function " failed")

namespace clprintf2vk::bench {

/// A GPU if there is one, with a queue and a command buffer.
struct BareDevice {
  explicit BareDevice(VkInstance instance) {
    std::vector<VkPhysicalDevice> all(16);
    uint32_t count = all.size();
    CALL(vkEnumeratePhysicalDevices, instance, &count, all.data());
    physical = all[0];
    for (uint32_t i = 0; i < count; ++i) {
      VkPhysicalDeviceProperties properties{};
      vkGetPhysicalDeviceProperties(all[i], &properties);
      if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) physical = all[i];
    }

    const float priority = 1;
    VkDeviceQueueCreateInfo first_queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO};
    first_queue.queueCount = 1;
    first_queue.pQueuePriorities = &priority;
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1,
                                  &first_queue};
    CALL(vkCreateDevice, physical, &info, nullptr, &device);
    vkGetDeviceQueue(device, 0, 0, &queue);

    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO};
    one.commandBufferCount = 1;
    CALL(vkCreateCommandPool, device, &pool, nullptr, &one.commandPool);
    CALL(vkAllocateCommandBuffers, device, &one, &commands);
  }

  VkPipelineLayout PipelineLayout(std::span<const VkDescriptorSetLayout> sets) const {
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = static_cast<uint32_t>(sets.size()),
                                          .pSetLayouts = sets.data()};
    VkPipelineLayout layout = nullptr;
    CALL(vkCreatePipelineLayout, device, &info, nullptr, &layout);
    return layout;
  }

  VkPipeline Compile(std::string_view words, VkPipelineLayout layout) const {
    VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    code.codeSize = words.size();
    code.pCode = reinterpret_cast<const uint32_t*>(words.data());
    VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = layout};
    CALL(vkCreateShaderModule, device, &code, nullptr, &info.stage.module);
    VkPipeline pipeline = nullptr;
    CALL(vkCreateComputePipelines, device, nullptr, 1, &info, nullptr, &pipeline);
    return pipeline;
  }

  void Submit(VkFence fence) const {
    VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO};
    submit.commandBufferCount = 1;
    submit.pCommandBuffers = &commands;
    CALL(vkQueueSubmit, queue, 1, &submit, fence);
  }

  VkPhysicalDevice physical = nullptr;
  VkDevice device = nullptr;
  VkQueue queue = nullptr;
  VkCommandBuffer commands = nullptr;
};

}  // namespace clprintf2vk::bench
