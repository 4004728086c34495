#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "runner/runtime/bound_arguments.h"
#include "runner/runtime/resident_module.h"
#include "runner/vulkan/descriptors.h"
#include "runner/vulkan/image.h"

namespace clprintf2vk::runtime {

/// A binding for each parameter that is a descriptor, in their order, and then for the
/// program's data if the kernel wants that bound.
std::vector<vulkan::Binding> ListDescriptors(const Kernel& kernel);

/// A shader's own descriptor sets, with the images and samplers that they name. An image's texels
/// rest in its argument's buffer, and are in a Vulkan image only for the time of a launch.
class ShaderResources {
 public:
  /// Throws Error if the device cannot use an image or a sampler as the shader does.
  ShaderResources(const ResidentModule& module, const Kernel& kernel,
                  const BoundArguments& arguments, std::span<const SharedBuffer> buffers);

  void Bind(VkCommandBuffer commands, VkPipelineLayout layout) const;

  bool has_copies() const { return !copies_.empty(); }
  void RecordCopiesIn(VkCommandBuffer commands) const;
  /// Copies back the images that the shader may have written.
  void RecordCopiesOut(VkCommandBuffer commands) const;

 private:
  struct Copy {
    SharedBuffer buffer;
    vulkan::Image image;
    bool is_written = false;
  };

  VkImageView AddImage(const Kernel& kernel, const BoundArguments& arguments, size_t parameter,
                       const SharedBuffer& buffer);
  VkSampler AddSampler(const Kernel& kernel, const BoundArguments& arguments, size_t parameter);
  vulkan::Descriptor Describe(const Kernel& kernel, const BoundArguments& arguments,
                              size_t parameter, std::span<const SharedBuffer> buffers);

  std::shared_ptr<vulkan::Context> context_;
  std::vector<Copy> copies_;
  std::map<size_t, VkImageView> views_;  ///< By parameter.
  std::vector<vulkan::OwnedBufferView> buffer_views_;
  std::vector<vulkan::OwnedSampler> samplers_;
  std::map<uint32_t, vulkan::DescriptorSet> sets_;  ///< By number.
};

}  // namespace clprintf2vk::runtime
