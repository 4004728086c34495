#include "runner/fit_device.h"

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "translator/abi/quirk.h"
#include "translator/quirks/adapt_to_driver.h"
#include "translator/spirv/features.h"

namespace clprintf2vk {
namespace {

using transport::LoopProbe;
using transport::Route;
using vulkan::PhysicalDevice;

constexpr std::string_view kNarrowFeatures[] = {
    "shaderInt8",
    "shaderInt16",
    "shaderFloat16",
    "storageBuffer8BitAccess",
    "storageBuffer16BitAccess",
    "storagePushConstant8",
    "storagePushConstant16",
    "uniformAndStorageBuffer8BitAccess",
    "uniformAndStorageBuffer16BitAccess",
};

bool IsNarrow(std::string_view feature) {
  return std::ranges::count(kNarrowFeatures, feature) != 0;
}

void RequireAtMost(uint64_t request, uint64_t limit, std::string_view what,
                   const PhysicalDevice& device) {
  if (request > limit) {
    Fail(ErrorCode::kLimitExceeded, "the launch needs {} {}, and {} allows {}", request, what,
         device.name(), limit);
  }
}

void CheckGroups(const Job& job, const PhysicalDevice& device) {
  const Kernel& kernel = job.program.kernel();
  const VkPhysicalDeviceLimits& limits = device.limits();
  const uint64_t items = Volume(job.range.local);
  // A kernel's groups are flattened into the first dimension.
  const uint32_t max_items = kernel.is_shader ? limits.maxComputeWorkGroupInvocations
                                              : std::min(limits.maxComputeWorkGroupInvocations,
                                                         limits.maxComputeWorkGroupSize[0]);
  RequireAtMost(items, max_items, "work-items in a group", device);
  for (size_t i = 0; kernel.is_shader && i < job.range.local.size(); ++i) {
    RequireAtMost(job.range.local[i], limits.maxComputeWorkGroupSize[i],
                  fmt::format("work-items in dimension {} of a group", i), device);
    RequireAtMost(job.range.Groups(i), limits.maxComputeWorkGroupCount[i],
                  fmt::format("groups in dimension {}", i), device);
  }

  uint64_t local_bytes = kernel.local_memory_size + kernel.local_memory_per_item * items;
  for (const auto& [parameter, size] : job.arguments.local_sizes) {
    RequireAtMost(size, limits.maxComputeSharedMemorySize, "bytes of local memory", device);
    local_bytes += size;
  }
  RequireAtMost(local_bytes, limits.maxComputeSharedMemorySize, "bytes of local memory", device);

  const std::optional<uint32_t> lanes = kernel.required_subgroup_size;
  if (lanes && *lanes != device.subgroup_size() && !device.CanRequireSubgroupSize(*lanes)) {
    Fail(ErrorCode::kSystem, "kernel '{}' requires subgroups of {}, and {} has subgroups of {}",
         kernel.name, *lanes, device.name(), device.subgroup_size());
  }
}

uint32_t FirstFreeSet(const Job& job) {
  uint32_t set = 0;
  const auto is_in_set = [&](const BoundArguments::Descriptor& descriptor) {
    return job.program.kernel().parameters[descriptor.parameter].set == set;
  };
  while (std::ranges::any_of(job.arguments.descriptors, is_in_set)) ++set;
  return set;
}

void CheckDescriptors(const Job& job, const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  uint32_t last_set = FirstFreeSet(job);
  for (const BoundArguments::Descriptor& descriptor : job.arguments.descriptors) {
    const Parameter& parameter = job.program.kernel().parameters[descriptor.parameter];
    const BoundArguments::Buffer& buffer = job.arguments.buffers[descriptor.buffer];
    RequireAtMost(buffer.data.size(),
                  parameter.kind == Parameter::Kind::kUniformBuffer ? limits.maxUniformBufferRange
                                                                    : limits.maxStorageBufferRange,
                  "bytes in " + buffer.name, device);
    last_set = std::max(last_set, parameter.set);
  }
  RequireAtMost(last_set + 1, limits.maxBoundDescriptorSets, "descriptor sets", device);
}

void CheckFeatures(const Job& job, const spirv::Editor& module, const PhysicalDevice& device) {
  std::vector<spv::Capability> capabilities;
  for (const auto& declared : spirv::SplitInstructions(module[spirv::Section::kCapabilities])) {
    capabilities.push_back(static_cast<spv::Capability>(declared[1]));
  }
  const Kernel& kernel = job.program.kernel();
  std::vector<std::string> features = spirv::RequiredFeatures(capabilities);
  // A shader's list covers its whole module. A kernel's tells more than its capabilities do.
  for (const std::string& feature : kernel.features) {
    if (!kernel.is_shader && feature != "shaderFloat64") features.push_back(feature);
  }
  for (const std::string& feature : features) {
    if (device.Has(feature)) continue;
    if (feature == "shaderFloat64") {
      Fail(ErrorCode::kSystem,
           "kernel '{}' computes in double, and {} lacks the feature shaderFloat64\n"
           "  note: use float, and write literals as 1.0f; or choose another device",
           kernel.name, device.name());
    }
    Fail(ErrorCode::kSystem, "kernel '{}' needs the feature {}, which {} lacks{}", kernel.name,
         feature, device.name(),
         IsNarrow(feature) && !kernel.is_shader
             ? "\n  note: run the original module, which is then translated to do without it"
             : "");
  }
}

}  // namespace

bool NeedsWideTypes(const Job& job, const PhysicalDevice& device) {
  const Program& program = job.program;
  return program.has_original() && program.options().narrow_types && !program.kernel().is_shader &&
         std::ranges::any_of(program.kernel().features, [&](const std::string& feature) {
           return IsNarrow(feature) && !device.Has(feature);
         });
}

void CheckLaunch(const Job& job, const PhysicalDevice& device) {
  CheckGroups(job, device);
  CheckDescriptors(job, device);
  RequireAtMost(job.program.kernel().push_constant_size, device.limits().maxPushConstantsSize,
                "bytes of push constants", device);
}

transport::StreamOptions FitStream(const Job& job, const PhysicalDevice& device, bool has_layer) {
  transport::StreamOptions stream = job.plan.options;
  stream.descriptor_set = FirstFreeSet(job);
  stream.guard_idle_loads =
      device.target().Has(Quirk::kIdleLoads) && !job.program.kernel().is_shader;
  if (stream.route == Route::kBoth && !has_layer) stream.route = Route::kBuffer;

  // GPU compilers already merge a subgroup's atomics.
  const bool sharing_pays = stream.route == Route::kLayer || device.is_cpu();
  const bool can_share = device.Has("VK_SUBGROUP_FEATURE_BALLOT_BIT") &&
                         device.Has("VK_SUBGROUP_FEATURE_SHUFFLE_BIT") &&
                         device.Has("shaderSubgroupExtendedTypes");
  stream.shared_lanes =
      sharing_pays && can_share ? std::min(stream.shared_lanes, device.subgroup_size()) : 1;

  if (!job.has_loops || !device.target().Has(Quirk::kLoopLimit)) {
    stream.probe = LoopProbe::kNone;
  } else if (stream.probe == LoopProbe::kNone) {
    stream.probe = LoopProbe::kAtEnd;
  }
  return stream;
}

spirv::Words FitModule(const Job& job, const PhysicalDevice& device,
                       const transport::StreamOptions& stream) {
  spirv::Editor module(job.module);
  AdaptToDriver(module, job.program.kernel(), device.target());
  transport::AttachStream(module, stream);
  CheckFeatures(job, module, device);
  return module.Assemble();
}

}  // namespace clprintf2vk
