#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "runner/vulkan/descriptors.h"

namespace clprintf2vk::vulkan {

struct SpecValue {
  uint64_t bits = 0;
  size_t size = sizeof(uint32_t);

  auto operator<=>(const SpecValue&) const = default;
};

/// What makes one pipeline of a shader.
struct Specialization {
  std::map<uint32_t, SpecValue> constants;  ///< By id.
  uint32_t subgroup_size = 0;               ///< 0 leaves it to the driver.
  bool full_subgroups = false;

  auto operator<=>(const Specialization&) const = default;
};

/// One entry point, and a pipeline for each specialization of it.
class ComputeShader {
 public:
  ComputeShader(VkDevice device, std::span<const uint32_t> module, std::string entry,
                std::span<const Binding> bindings, uint32_t push_constant_size);

  VkPipelineLayout layout() const { return layout_.get(); }
  /// Null if Compile has not made it.
  VkPipeline Find(const Specialization& specialization) const;
  VkPipeline Compile(const Specialization& specialization);

 private:
  VkDevice device_;
  std::string entry_;
  OwnedShaderModule module_;
  std::vector<OwnedSetLayout> set_layouts_;
  OwnedPipelineLayout layout_;
  std::map<Specialization, OwnedPipeline> pipelines_;
};

}  // namespace clprintf2vk::vulkan
