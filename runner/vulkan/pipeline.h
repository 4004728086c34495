#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/vulkan/handle.h"

namespace clprintf2vk::vulkan {

struct BufferBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorBufferInfo buffer{};
};

struct SpecValue {
  uint64_t bits = 0;
  size_t size = sizeof(uint32_t);
  auto operator<=>(const SpecValue&) const = default;
};

/// Values of specialization constants, by id.
using Specialization = std::map<uint32_t, SpecValue>;

/// One entry point with its buffers bound, and a pipeline for each specialization of it.
class ComputeShader {
 public:
  ComputeShader(VkDevice device, std::span<const uint32_t> module, std::string entry,
                std::span<const BufferBinding> bindings, uint32_t push_constant_size,
                std::optional<uint32_t> subgroup_size);

  /// Compiles the pipeline unless it already exists.
  VkPipeline Specialize(const Specialization& values);

  void Bind(VkCommandBuffer commands, VkPipeline pipeline,
            std::span<const std::byte> push_constants) const;

 private:
  void CreateDescriptors(std::span<const BufferBinding> bindings);

  VkDevice device_;
  std::string entry_;
  std::optional<uint32_t> subgroup_size_;
  OwnedShaderModule module_;
  std::vector<OwnedSetLayout> set_layouts_;
  OwnedDescriptorPool pool_;
  std::vector<VkDescriptorSet> sets_;
  OwnedPipelineLayout layout_;
  std::map<Specialization, OwnedPipeline> pipelines_;
};

}  // namespace clprintf2vk::vulkan
