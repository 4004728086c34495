#include "runner/runtime/fit_device.h"

#include <algorithm>
#include <iterator>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/fail.h"
#include "runner/runtime/fit_texture.h"

namespace clprintf2vk::runtime {
namespace {

using vulkan::PhysicalDevice;

/// A translated kernel rounds each part of its local memory whose size the launch decides.
constexpr uint64_t kLocalSizeUnit = 16;
constexpr uint32_t kMaxSubgroupSize = 128;

void RequireAtMost(uint64_t request, uint64_t limit, std::string_view what,
                   const PhysicalDevice& device) {
  if (request <= limit) return;
  Fail(ErrorCode::kLimitExceeded, "the launch needs {} {}, and {} allows {}", request, what,
       device.name(), limit);
}

void CheckShaderGroups(const Range& range, const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  for (size_t i = 0; i < range.local.size(); ++i) {
    RequireAtMost(range.local[i], limits.maxComputeWorkGroupSize[i],
                  fmt::format("work-items in dimension {} of a group", i), device);
    RequireAtMost(range.Groups(i), limits.maxComputeWorkGroupCount[i],
                  fmt::format("groups in dimension {}", i), device);
  }
}

void CheckLocalMemory(const Kernel& kernel, uint64_t items, const BoundArguments& arguments,
                      const PhysicalDevice& device) {
  const auto require = [&](uint64_t bytes) {
    RequireAtMost(bytes, device.limits().maxComputeSharedMemorySize, "bytes of local memory",
                  device);
  };
  const auto rounded = [](uint64_t bytes) {
    return (bytes + kLocalSizeUnit - 1) / kLocalSizeUnit * kLocalSizeUnit;
  };
  uint64_t total = kernel.local_memory_size + rounded(kernel.local_memory_per_item * items);
  for (const auto& [parameter, size] : arguments.local_sizes) {
    require(size);
    total += rounded(size);
  }
  require(total);
}

bool IsNarrowType(std::string_view feature) {
  return feature.find('8') != std::string_view::npos ||
         feature.find("16") != std::string_view::npos;
}

}  // namespace

void CheckGroups(const Kernel& kernel, const Range& range, const BoundArguments& arguments,
                 const PhysicalDevice& device) {
  const uint64_t items = Volume(range.local);
  RequireAtMost(items, device.limits().maxComputeWorkGroupInvocations, "work-items in a group",
                device);
  if (kernel.is_shader) {
    CheckShaderGroups(range, device);
  } else {
    // A kernel's groups are flattened into the first dimension.
    RequireAtMost(items, device.limits().maxComputeWorkGroupSize[0], "work-items in a group",
                  device);
  }
  CheckLocalMemory(kernel, items, arguments, device);
}

void CheckLayout(const Kernel& kernel, std::span<const vulkan::Binding> bindings,
                 const PhysicalDevice& device) {
  RequireAtMost(uint64_t{std::ranges::max(bindings, {}, &vulkan::Binding::set).set} + 1,
                device.limits().maxBoundDescriptorSets, "descriptor sets", device);
  RequireAtMost(kernel.push_constant_size, device.limits().maxPushConstantsSize,
                "bytes of push constants", device);
  using enum Parameter::Kind;
  const auto count = [&](Parameter::Kind kind) {
    return std::ranges::count(kernel.parameters, kind, &Parameter::kind);
  };
  RequireAtMost(count(kStorageImage), device.limits().maxPerStageDescriptorStorageImages,
                "storage images", device);
  RequireAtMost(count(kTexture) + count(kCombinedTexture),
                device.limits().maxPerStageDescriptorSampledImages, "textures", device);
  RequireAtMost(count(kTextureSampler) + count(kCombinedTexture),
                device.limits().maxPerStageDescriptorSamplers, "samplers", device);
}

void CheckDescriptors(const Kernel& kernel, const BoundArguments& arguments,
                      std::span<const SharedBuffer> buffers, const PhysicalDevice& device) {
  for (size_t i = 0; i < buffers.size() && kernel.is_shader; ++i) {
    if (buffers[i]->offset() == 0) continue;
    Fail(ErrorCode::kUnsupported, "{} is part of a buffer, which only a kernel takes",
         BufferName(kernel, arguments.buffers[i]));
  }
  for (const auto& [parameter, buffer] : arguments.descriptors) {
    const std::string name = BufferName(kernel, {parameter, std::nullopt});
    const uint64_t size = buffers[buffer]->size();
    if (size == 0) Fail(ErrorCode::kInvalidArgument, "{} must be a buffer with data", name);
    const bool is_uniform = kernel.parameters[parameter].kind == Parameter::Kind::kUniformBuffer;
    RequireAtMost(
        size,
        is_uniform ? device.limits().maxUniformBufferRange : device.limits().maxStorageBufferRange,
        "bytes in " + name, device);
  }
}

void CheckFeatures(const Kernel& kernel, std::vector<std::string> features,
                   const PhysicalDevice& device) {
  std::ranges::remove_copy_if(kernel.features, std::back_inserter(features),
                              IsForUndeclaredFormats);
  for (const std::string& feature : features) {
    if (device.Has(feature)) continue;
    if (feature == "shaderBufferInt64Atomics" && kernel.shadow) {
      Fail(ErrorCode::kMissingFeature,
           "kernel '{}' cannot be checked for races, because {} lacks the feature {}\n  note: do "
           "without --check, or choose another device",
           ShownName(kernel.name), device.name(), feature);
    }
    if (feature == "shaderFloat64") {
      Fail(ErrorCode::kMissingFeature,
           "kernel '{}' computes in double, and {} lacks the feature shaderFloat64\n"
           "  note: use float, and write literals as 1.0f; or choose another device",
           ShownName(kernel.name), device.name());
    }
    Fail(ErrorCode::kMissingFeature,
         "kernel '{0}' cannot run, because {1} lacks the feature {2}{3}", ShownName(kernel.name),
         device.name(), feature,
         IsNarrowType(feature) && !kernel.is_shader
             ? "\n  note: run the original module, which is then translated to do without it"
             : "");
  }
}

uint32_t ChooseSubgroupSize(const Kernel& kernel, uint64_t items, const PhysicalDevice& device) {
  if (const std::optional<uint32_t> size = kernel.required_subgroup_size) {
    if (device.CanRequireSubgroupSize(*size, items)) return *size;
    if (device.CanRequireSubgroupSize(*size, 1)) {
      Fail(ErrorCode::kLimitExceeded,
           "kernel '{}' requires subgroups of {}, and {} cannot make a group of {} from those",
           ShownName(kernel.name), *size, device.name(), items);
    }
    if (*size == device.subgroup_size()) return 0;
    Fail(ErrorCode::kMissingFeature,
         "kernel '{}' requires subgroups of {}, and {} has subgroups of {}", ShownName(kernel.name),
         *size, device.name(), device.subgroup_size());
  }
  const auto is_subgroup_feature = [](const std::string& feature) {
    return feature.starts_with("VK_SUBGROUP_FEATURE_");
  };
  if (std::ranges::none_of(kernel.features, is_subgroup_feature)) return 0;
  // Left to itself, a driver may run fewer lanes than it reports.
  for (uint32_t size = std::max(device.subgroup_size(), 1U); size <= kMaxSubgroupSize; size *= 2) {
    if (device.CanRequireSubgroupSize(size, items)) return size;
  }
  return 0;
}

}  // namespace clprintf2vk::runtime
