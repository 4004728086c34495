#pragma once

#include <memory>

#include "clprintf2vk/image.h"
#include "runner/vulkan/buffer.h"

namespace clprintf2vk::vulkan {

using OwnedBufferView = Owned<VkBufferView, vkDestroyBufferView>;
using OwnedSampler = Owned<VkSampler, vkDestroySampler>;

/// VK_FORMAT_UNDEFINED if Vulkan has none with the same texels in memory.
VkFormat FormatOf(ImageFormat format);

/// An image of one level in the device's own tiling. Shaders see it in the general layout.
class Image {
 public:
  /// The device must support the format for `usage`, and the extents.
  Image(std::shared_ptr<Context> context, const ImageType& type, const ImageShape& shape,
        VkImageUsageFlags usage);

  VkImageView view() const { return view_.get(); }

  // The buffer holds the texels as ImageShape says. The caller orders these with other commands.
  void RecordCopyFrom(VkCommandBuffer commands, const Buffer& buffer) const;
  void RecordCopyTo(VkCommandBuffer commands, const Buffer& buffer) const;

 private:
  std::shared_ptr<Context> context_;
  VkBufferImageCopy region_;
  VkImageSubresourceRange layers_;
  OwnedMemory memory_;
  Owned<VkImage, vkDestroyImage> image_;
  Owned<VkImageView, vkDestroyImageView> view_;
};

/// The bytes of a buffer from `offset` on, as a buffer image.
OwnedBufferView CreateBufferView(const Buffer& buffer, const ImageShape& shape,
                                 uint64_t offset = 0);

/// kNone clamps to the edge. The border of kClamp is zero, as an integer or as a float.
OwnedSampler CreateSampler(VkDevice device, const Sampler& sampler, bool for_integers);

}  // namespace clprintf2vk::vulkan
