#include "runner/runtime/shader_resources.h"

#include <algorithm>
#include <utility>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/faults.h"
#include "runner/runtime/fit_texture.h"

namespace clprintf2vk::runtime {
namespace {

using Kind = Parameter::Kind;

bool IsTexelBuffer(const Parameter& parameter) {
  return parameter.image && parameter.image->dimensions == ImageType::Dimensions::kBuffer;
}

VkDescriptorType TypeOf(const Parameter& parameter) {
  const bool is_buffer = IsTexelBuffer(parameter);
  switch (parameter.kind) {
    case Kind::kUniformBuffer: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case Kind::kStorageImage:
      return is_buffer ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case Kind::kTexture:
      return is_buffer ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case Kind::kCombinedTexture: return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case Kind::kTextureSampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    default: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  }
}

/// A shader reads whole words, or a uniform block's whole rows, unless it has narrower accesses. A
/// buffer has padding for that.
uint64_t BoundSize(const Kernel& kernel, size_t parameter, uint64_t size) {
  const auto is_narrow = [](const std::string& feature) { return feature.ends_with("BitAccess"); };
  uint64_t unit = std::ranges::any_of(kernel.features, is_narrow) ? 1 : 4;
  if (kernel.parameters[parameter].kind == Kind::kUniformBuffer) unit = 16;
  return (size + unit - 1) / unit * unit;
}

bool IsWritten(const Parameter& parameter) {
  return parameter.image && parameter.image->access != ImageType::Access::kRead;
}

/// The parameters that are given this very image, and so share one Vulkan image. Throws Error if
/// its texels are written and reached in another way too, since neither way would see the other.
std::vector<size_t> FindSharers(const Kernel& kernel, const BoundArguments& arguments,
                                size_t parameter) {
  const BoundArguments::Image& image = arguments.images.at(parameter);
  const ImageType& type = *kernel.parameters[parameter].image;
  std::vector<size_t> sharers;
  bool is_aliased =
      std::ranges::count(arguments.descriptors, image.buffer,
                         &BoundArguments::Descriptor::buffer) != 0 ||
      std::ranges::count(arguments.pointers, image.buffer, &BoundArguments::Pointer::buffer) != 0;
  for (const auto& [other, other_image] : arguments.images) {
    if (other_image.buffer != image.buffer) continue;
    const ImageType& other_type = *kernel.parameters[other].image;
    if (other_image.shape == image.shape && other_type.dimensions == type.dimensions &&
        other_type.is_arrayed == type.is_arrayed) {
      sharers.push_back(other);
    } else {
      is_aliased = true;
    }
  }
  const auto writes = [&](size_t sharer) { return IsWritten(kernel.parameters[sharer]); };
  if (is_aliased && std::ranges::any_of(sharers, writes)) {
    Fail(ErrorCode::kInvalidArgument,
         "it is written, and its memory is also an argument of another shape");
  }
  return sharers;
}

}  // namespace

std::vector<vulkan::Binding> ListDescriptors(const Kernel& kernel) {
  std::vector<vulkan::Binding> bindings;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.is_descriptor())
      bindings.push_back({parameter.set, parameter.binding, TypeOf(parameter)});
  }
  if (kernel.table_words) bindings.push_back({0, 0, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER});
  return bindings;
}

ShaderResources::ShaderResources(const ResidentModule& module, const Kernel& kernel,
                                 const BoundArguments& arguments,
                                 std::span<const SharedBuffer> buffers)
    : context_(module.context()) {
  std::vector<vulkan::Descriptor> descriptors;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (!kernel.parameters[i].is_descriptor()) continue;
    try {
      descriptors.push_back(Describe(kernel, arguments, i, buffers));
    } catch (const Error& error) {
      Fail(error.code(), "{}: {}", ArgumentName(kernel, i), error.what());
    }
  }
  if (kernel.table_words)
    descriptors.emplace_back(
        buffer_views_.emplace_back(module.ViewOfData(*kernel.table_words)).get());
  const std::vector<vulkan::Binding> bindings = ListDescriptors(kernel);
  for (const vulkan::Binding& binding : bindings)
    sets_.try_emplace(binding.set, context_->device(), bindings, descriptors, binding.set);
}

vulkan::Descriptor ShaderResources::Describe(const Kernel& kernel, const BoundArguments& arguments,
                                             size_t parameter,
                                             std::span<const SharedBuffer> buffers) {
  const Parameter& wanted = kernel.parameters[parameter];
  if (wanted.is_sampler()) {
    return VkDescriptorImageInfo{AddSampler(kernel, arguments, parameter), VK_NULL_HANDLE,
                                 VK_IMAGE_LAYOUT_UNDEFINED};
  }
  if (!wanted.image) {
    const auto given =
        std::ranges::find(arguments.descriptors, parameter, &BoundArguments::Descriptor::parameter);
    const vulkan::Buffer& buffer = *buffers[given->buffer];
    return VkDescriptorBufferInfo{buffer.get(), 0, BoundSize(kernel, parameter, buffer.size())};
  }
  const auto& [number, shape] = arguments.images.at(parameter);
  CheckTextureFormat(wanted, shape.format, context_->physical());
  if (IsTexelBuffer(wanted))
    return buffer_views_.emplace_back(vulkan::CreateBufferView(*buffers[number], shape)).get();
  const bool is_combined = wanted.kind == Kind::kCombinedTexture;
  return VkDescriptorImageInfo{
      is_combined ? AddSampler(kernel, arguments, parameter) : VK_NULL_HANDLE,
      AddImage(kernel, arguments, parameter, buffers[number]), VK_IMAGE_LAYOUT_GENERAL};
}

VkImageView ShaderResources::AddImage(const Kernel& kernel, const BoundArguments& arguments,
                                      size_t parameter, const SharedBuffer& buffer) {
  if (const auto made = views_.find(parameter); made != views_.end()) return made->second;
  const std::vector<size_t> sharers = FindSharers(kernel, arguments, parameter);
  VkImageUsageFlags usage = 0;
  bool is_written = false;
  for (const size_t sharer : sharers) {
    const Parameter& use = kernel.parameters[sharer];
    usage |=
        use.kind == Kind::kStorageImage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    is_written |= IsWritten(use);
  }
  copies_.push_back(
      {buffer,
       {context_, *kernel.parameters[parameter].image, arguments.images.at(parameter).shape, usage},
       is_written});
  for (const size_t sharer : sharers) views_[sharer] = copies_.back().image.view();
  return views_[parameter];
}

VkSampler ShaderResources::AddSampler(const Kernel& kernel, const BoundArguments& arguments,
                                      size_t parameter) {
  const auto given = arguments.samplers.find(parameter);
  const Sampler sampler =
      given != arguments.samplers.end() ? given->second : Sampler{.normalized = true};
  const bool for_integers =
      CheckSampler(kernel, arguments, parameter, sampler, context_->physical());
  return samplers_.emplace_back(vulkan::CreateSampler(context_->device(), sampler, for_integers))
      .get();
}

void ShaderResources::Bind(VkCommandBuffer commands, VkPipelineLayout layout) const {
  for (const auto& [number, set] : sets_) set.Bind(commands, layout, number);
}

void ShaderResources::RecordCopiesIn(VkCommandBuffer commands) const {
  for (const Copy& copy : copies_) copy.image.RecordCopyFrom(commands, *copy.buffer);
}

void ShaderResources::RecordCopiesOut(VkCommandBuffer commands) const {
  for (const Copy& copy : copies_) {
    if (copy.is_written) copy.image.RecordCopyTo(commands, *copy.buffer);
  }
}

}  // namespace clprintf2vk::runtime
