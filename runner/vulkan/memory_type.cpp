#include "runner/vulkan/memory_type.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::vulkan {

uint32_t FindMemoryType(const PhysicalDevice& device, uint32_t allowed,
                        std::initializer_list<VkMemoryPropertyFlags> preferences) {
  for (const VkMemoryPropertyFlags wanted : preferences) {
    for (uint32_t i = 0; i < device.memory().memoryTypeCount; ++i) {
      const VkMemoryPropertyFlags flags = device.memory().memoryTypes[i].propertyFlags;
      if ((allowed >> i & 1) != 0 && (flags & wanted) == wanted) return i;
    }
  }
  Fail(ErrorCode::kDriver, "{} has no suitable memory type", device.name());
}

}  // namespace clprintf2vk::vulkan
