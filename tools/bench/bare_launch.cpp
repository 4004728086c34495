// A bare Vulkan program that launches a ready shader of one buffer again and again. It records
// each launch anew with the barrier that makes it visible, as a program whose launches vary must.
// See workload.h.

#include <cstring>

#include "tools/bench/bare_vulkan.h"

namespace clprintf2vk::bench {
namespace {

struct BareBuffer {
  BareBuffer(const BareDevice& bare, size_t size, VkMemoryPropertyFlags wanted) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = size,
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    CALL(vkCreateBuffer, bare.device, &info, nullptr, &buffer);
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(bare.device, buffer, &needs);
    VkPhysicalDeviceMemoryProperties kinds{};
    vkGetPhysicalDeviceMemoryProperties(bare.physical, &kinds);
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (kinds.memoryTypes[type].propertyFlags & wanted) != wanted) {
      ++type;
    }
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                          needs.size, type};
    CALL(vkAllocateMemory, bare.device, &allocation, nullptr, &memory);
    CALL(vkBindBufferMemory, bare.device, buffer, memory, 0);
  }

  VkBuffer buffer = nullptr;
  VkDeviceMemory memory = nullptr;
};

VkInstance OpenInstance() {
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_2;
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
  VkInstance instance = nullptr;
  CALL(vkCreateInstance, &info, nullptr, &instance);
  return instance;
}

VkDescriptorSet Describe(VkDevice device, VkBuffer buffer, VkDescriptorSetLayout& layout) {
  constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorSetLayoutBinding binding{0, kType, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             nullptr, 0, 1, &binding};
  CALL(vkCreateDescriptorSetLayout, device, &info, nullptr, &layout);
  const VkDescriptorPoolSize size{kType, 1};
  const VkDescriptorPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, nullptr,
                                  1, &layout};
  CALL(vkCreateDescriptorPool, device, &pool, nullptr, &one.descriptorPool);
  VkDescriptorSet set = nullptr;
  CALL(vkAllocateDescriptorSets, device, &one, &set);
  const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 0, 0, 1, kType, nullptr, &whole};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  return set;
}

double Run(Workload& workload) {
  const BareDevice bare(OpenInstance());
  VkCommandBuffer commands = bare.commands;
  const VkFenceCreateInfo unsignalled{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = nullptr;
  CALL(vkCreateFence, bare.device, &unsignalled, nullptr, &fence);
  const auto run = [&](int count, const auto& record) {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    constexpr VkPipelineStageFlags kStages =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    CALL(vkBeginCommandBuffer, commands, &begin);
    for (int i = 0; i < count; ++i) {
      record();
      vkCmdPipelineBarrier(commands, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier,
                           0, nullptr, 0, nullptr);
    }
    CALL(vkEndCommandBuffer, commands);
    bare.Submit(fence);
    CALL(vkWaitForFences, bare.device, 1, &fence, VK_TRUE, UINT64_MAX);
    CALL(vkResetFences, bare.device, 1, &fence);
  };

  std::string& data = workload.buffers.at(0);
  const BareBuffer counts(bare, data.size(), VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  const BareBuffer staging(
      bare, data.size(),
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  void* mapped = nullptr;
  CALL(vkMapMemory, bare.device, staging.memory, 0, VK_WHOLE_SIZE, 0, &mapped);
  const VkBufferCopy all{0, 0, data.size()};
  std::memcpy(mapped, data.data(), data.size());
  run(1, [&] { vkCmdCopyBuffer(commands, staging.buffer, counts.buffer, 1, &all); });

  VkDescriptorSetLayout set_layout = nullptr;
  VkDescriptorSet set = Describe(bare.device, counts.buffer, set_layout);
  VkPipelineLayout layout = bare.PipelineLayout({&set_layout, 1});
  VkPipeline pipeline = bare.Compile(workload.kernel, layout);
  const double seconds = TimeLaunches(workload, [&](int batch) {
    run(batch, [&] {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                              nullptr);
      vkCmdDispatch(commands, workload.global / workload.local, 1, 1);
    });
  });

  run(1, [&] { vkCmdCopyBuffer(commands, counts.buffer, staging.buffer, 1, &all); });
  std::memcpy(data.data(), mapped, data.size());
  return seconds;
}

}  // namespace
}  // namespace clprintf2vk::bench

int main(int argc, char** argv) {
  return clprintf2vk::bench::Main(argc, argv, clprintf2vk::bench::Run);
}
