#include "runner/runtime/fit_texture.h"

#include <algorithm>
#include <set>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/faults.h"
#include "runner/vulkan/image.h"

namespace clprintf2vk::runtime {
namespace {

VkFormatProperties FeaturesOf(ImageFormat format, const vulkan::PhysicalDevice& device) {
  VkFormatProperties features{};
  vkGetPhysicalDeviceFormatProperties(device.handle(), vulkan::FormatOf(format), &features);
  return features;
}

}  // namespace

void CheckTextureFormat(const Parameter& parameter, ImageFormat format,
                        const vulkan::PhysicalDevice& device) {
  if (vulkan::FormatOf(format) == VK_FORMAT_UNDEFINED) {
    Fail(ErrorCode::kUnsupported, "only kernels, and not shaders, take the format '{}'",
         format.name());
  }
  const VkFormatProperties features = FeaturesOf(format, device);
  const bool is_storage = parameter.kind == Parameter::Kind::kStorageImage;
  const bool is_buffer = parameter.image->dimensions == ImageType::Dimensions::kBuffer;
  VkFormatFeatureFlags needed = is_storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                           : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  if (!is_buffer) {
    needed = is_storage ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT : VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    needed |= VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
  }
  if (((is_buffer ? features.bufferFeatures : features.optimalTilingFeatures) & needed) == needed)
    return;
  Fail(ErrorCode::kMissingFeature, "{} has no {} of the format '{}'{}", device.name(),
       parameter.type, format.name(),
       format.elements() == 3 ? "\n  note: give it four channels" : "");
}

bool IsForUndeclaredFormats(std::string_view feature) { return feature.ends_with("WithoutFormat"); }

std::map<size_t, ImageFormat> FormatsToDeclare(const Kernel& kernel,
                                               const BoundArguments& arguments,
                                               const vulkan::PhysicalDevice& device) {
  std::map<size_t, ImageFormat> formats;
  const auto is_lacking = [&](const std::string& feature) {
    return IsForUndeclaredFormats(feature) && !device.Has(feature);
  };
  if (std::ranges::none_of(kernel.features, is_lacking)) return formats;
  for (const auto& [index, image] : arguments.images) {
    const Parameter& parameter = kernel.parameters[index];
    if (parameter.kind == Parameter::Kind::kStorageImage && !parameter.image->format)
      formats[index] = image.shape.format;
  }
  return formats;
}

bool CheckSampler(const Kernel& kernel, const BoundArguments& arguments, size_t parameter,
                  const Sampler& sampler, const vulkan::PhysicalDevice& device) {
  if (!sampler.normalized && sampler.addressing >= Sampler::Addressing::kRepeat)
    Fail(ErrorCode::kInvalidArgument, "its sampler repeats, which needs normalized coordinates");
  std::set<bool> holds_integers;
  for (const Sampling& sampling : kernel.samplings) {
    if (sampling.sampler != parameter) continue;
    const std::string texture = ArgumentName(kernel, sampling.texture);
    const ImageType& type = *kernel.parameters[sampling.texture].image;
    const ImageFormat format = arguments.images.at(sampling.texture).shape.format;
    holds_integers.insert(format.texels() != TexelKind::kFloat);
    if (!sampler.normalized && (sampling.needs_normalized || type.is_arrayed || type.axes() == 3)) {
      Fail(ErrorCode::kInvalidArgument,
           "sampling {} needs normalized coordinates\n"
           "  note: Vulkan has others only for a plain lookup in a 1-D or 2-D texture",
           texture);
    }
    if (sampler.linear && (FeaturesOf(format, device).optimalTilingFeatures &
                           VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) == 0) {
      Fail(ErrorCode::kMissingFeature, "{} has no linear filter for {}, whose format is '{}'",
           device.name(), texture, format.name());
    }
  }
  if (holds_integers.size() > 1 && sampler.addressing == Sampler::Addressing::kClamp) {
    Fail(ErrorCode::kInvalidArgument,
         "one sampler's border cannot serve textures of both integers and floats");
  }
  return holds_integers.contains(true);
}

}  // namespace clprintf2vk::runtime
