#include "runner/vulkan/image.h"

#include <algorithm>
#include <array>
#include <utility>

#include "clprintf2vk/fail.h"
#include "runner/vulkan/memory_type.h"

namespace clprintf2vk::vulkan {
namespace {

/// The formats of one channel type, with one to four channels in the usual order.
struct PlainFormats {
  ChannelType type;
  std::array<VkFormat, 4> formats;
};

#define CLPRINTF2VK_FORMATS(n, kind)                                                            \
  {VK_FORMAT_R##n##_##kind, VK_FORMAT_R##n##G##n##_##kind, VK_FORMAT_R##n##G##n##B##n##_##kind, \
   VK_FORMAT_R##n##G##n##B##n##A##n##_##kind}
constexpr PlainFormats kPlainFormats[] = {
    {ChannelType::kSnorm8, CLPRINTF2VK_FORMATS(8, SNORM)},
    {ChannelType::kSnorm16, CLPRINTF2VK_FORMATS(16, SNORM)},
    {ChannelType::kUnorm8, CLPRINTF2VK_FORMATS(8, UNORM)},
    {ChannelType::kUnorm16, CLPRINTF2VK_FORMATS(16, UNORM)},
    {ChannelType::kSigned8, CLPRINTF2VK_FORMATS(8, SINT)},
    {ChannelType::kSigned16, CLPRINTF2VK_FORMATS(16, SINT)},
    {ChannelType::kSigned32, CLPRINTF2VK_FORMATS(32, SINT)},
    {ChannelType::kUnsigned8, CLPRINTF2VK_FORMATS(8, UINT)},
    {ChannelType::kUnsigned16, CLPRINTF2VK_FORMATS(16, UINT)},
    {ChannelType::kUnsigned32, CLPRINTF2VK_FORMATS(32, UINT)},
    {ChannelType::kHalf, CLPRINTF2VK_FORMATS(16, SFLOAT)},
    {ChannelType::kFloat, CLPRINTF2VK_FORMATS(32, SFLOAT)},
};
#undef CLPRINTF2VK_FORMATS

constexpr std::pair<ImageFormat, VkFormat> kOtherFormats[] = {
    {{ChannelOrder::kBgra, ChannelType::kUnorm8}, VK_FORMAT_B8G8R8A8_UNORM},
    {{ChannelOrder::kBgra, ChannelType::kSnorm8}, VK_FORMAT_B8G8R8A8_SNORM},
    {{ChannelOrder::kBgra, ChannelType::kSigned8}, VK_FORMAT_B8G8R8A8_SINT},
    {{ChannelOrder::kBgra, ChannelType::kUnsigned8}, VK_FORMAT_B8G8R8A8_UINT},
    {{ChannelOrder::kSrgb, ChannelType::kUnorm8}, VK_FORMAT_R8G8B8_SRGB},
    {{ChannelOrder::kSrgba, ChannelType::kUnorm8}, VK_FORMAT_R8G8B8A8_SRGB},
    {{ChannelOrder::kSbgra, ChannelType::kUnorm8}, VK_FORMAT_B8G8R8A8_SRGB},
    {{ChannelOrder::kRgb, ChannelType::kUnorm565}, VK_FORMAT_R5G6B5_UNORM_PACK16},
};

VkImageViewType ViewTypeOf(const ImageType& type) {
  if (type.axes() == 3) return VK_IMAGE_VIEW_TYPE_3D;
  if (type.axes() == 2)
    return type.is_arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  return type.is_arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
}

VkSamplerAddressMode AddressModeOf(Sampler::Addressing addressing) {
  switch (addressing) {
    case Sampler::Addressing::kClamp: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    case Sampler::Addressing::kRepeat: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
    case Sampler::Addressing::kMirroredRepeat: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    default: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  }
}

void RequireExtents(const PhysicalDevice& device, const VkImageCreateInfo& info) {
  VkImageFormatProperties most{};
  const VkResult result = vkGetPhysicalDeviceImageFormatProperties(
      device.handle(), info.format, info.imageType, info.tiling, info.usage, info.flags, &most);
  if (result == VK_ERROR_FORMAT_NOT_SUPPORTED) {
    Fail(ErrorCode::kMissingFeature, "{} has no image of that format with so many dimensions",
         device.name());
  }
  Check(result, "vkGetPhysicalDeviceImageFormatProperties");
  const auto require = [&](uint32_t extent, uint32_t limit, const char* what) {
    if (extent <= limit) return;
    Fail(ErrorCode::kLimitExceeded, "its {} is {}, and {} allows {}", what, extent, device.name(),
         limit);
  };
  require(info.extent.width, most.maxExtent.width, "width");
  require(info.extent.height, most.maxExtent.height, "height");
  require(info.extent.depth, most.maxExtent.depth, "depth");
  require(info.arrayLayers, most.maxArrayLayers, "layer count");
}

}  // namespace

VkFormat FormatOf(ImageFormat format) {
  for (const auto& [other, vulkan_format] : kOtherFormats) {
    if (other == format) return vulkan_format;
  }
  constexpr ChannelOrder kPlainOrders[] = {ChannelOrder::kR, ChannelOrder::kRg, ChannelOrder::kRgb,
                                           ChannelOrder::kRgba};
  const PlainFormats* plain = std::ranges::find(kPlainFormats, format.type, &PlainFormats::type);
  if (plain == std::end(kPlainFormats) || std::ranges::count(kPlainOrders, format.order) == 0)
    return VK_FORMAT_UNDEFINED;
  return plain->formats.at(format.elements() - 1);
}

Image::Image(std::shared_ptr<Context> context, const ImageType& type, const ImageShape& shape,
             VkImageUsageFlags usage)
    : context_(std::move(context)),
      region_{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, shape.layers},
              .imageExtent = {shape.width, shape.height, shape.depth}},
      layers_{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, shape.layers} {
  constexpr std::array kTypes = {VK_IMAGE_TYPE_1D, VK_IMAGE_TYPE_2D, VK_IMAGE_TYPE_3D};
  VkDevice device = context_->device();
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = kTypes.at(type.axes() - 1),
      .format = FormatOf(shape.format),
      .extent = region_.imageExtent,
      .mipLevels = 1,
      .arrayLayers = shape.layers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  RequireExtents(context_->physical(), info);
  image_ = Create<decltype(image_)>(device, vkCreateImage, "vkCreateImage", info);

  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, image_.get(), &needs);
  memory_ = Create<OwnedMemory>(
      device, vkAllocateMemory, fmt::format("vkAllocateMemory of {} bytes", needs.size),
      VkMemoryAllocateInfo{
          .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
          .allocationSize = needs.size,
          .memoryTypeIndex = FindMemoryType(context_->physical(), needs.memoryTypeBits,
                                            {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0})});
  Check(vkBindImageMemory(device, image_.get(), memory_.get(), 0), "vkBindImageMemory");
  view_ = Create<decltype(view_)>(
      device, vkCreateImageView, "vkCreateImageView",
      VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                            .image = image_.get(),
                            .viewType = ViewTypeOf(type),
                            .format = info.format,
                            .subresourceRange = layers_});
}

void Image::RecordCopyFrom(VkCommandBuffer commands, const Buffer& buffer) const {
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image_.get(),
                                     .subresourceRange = layers_};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                       0, nullptr, 0, nullptr, 1, &barrier);
  vkCmdCopyBufferToImage(commands, buffer.get(), image_.get(), VK_IMAGE_LAYOUT_GENERAL, 1,
                         &region_);
}

void Image::RecordCopyTo(VkCommandBuffer commands, const Buffer& buffer) const {
  vkCmdCopyImageToBuffer(commands, image_.get(), VK_IMAGE_LAYOUT_GENERAL, buffer.get(), 1,
                         &region_);
}

OwnedBufferView CreateBufferView(const Buffer& buffer, const ImageShape& shape, uint64_t offset) {
  const PhysicalDevice& device = buffer.context().physical();
  if (shape.width > device.limits().maxTexelBufferElements) {
    Fail(ErrorCode::kLimitExceeded, "it has {} texels, and {} allows {}", shape.width,
         device.name(), device.limits().maxTexelBufferElements);
  }
  return Create<OwnedBufferView>(
      buffer.context().device(), vkCreateBufferView, "vkCreateBufferView",
      VkBufferViewCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                             .buffer = buffer.get(),
                             .format = FormatOf(shape.format),
                             .offset = offset,
                             .range = uint64_t{shape.width} * shape.format.texel_bytes()});
}

OwnedSampler CreateSampler(VkDevice device, const Sampler& sampler, bool for_integers) {
  const VkFilter filter = sampler.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerAddressMode mode = AddressModeOf(sampler.addressing);
  return Create<OwnedSampler>(
      device, vkCreateSampler, "vkCreateSampler",
      VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                          .magFilter = filter,
                          .minFilter = filter,
                          .addressModeU = mode,
                          .addressModeV = mode,
                          .addressModeW = mode,
                          .borderColor = for_integers ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK
                                                      : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK,
                          .unnormalizedCoordinates = sampler.normalized ? VK_FALSE : VK_TRUE});
}

}  // namespace clprintf2vk::vulkan
