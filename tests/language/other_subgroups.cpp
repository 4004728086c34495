// Preloaded into vk-run, this makes the driver behave as Vulkan allows and Intel's does: it states
// a subgroup size that is larger than the one it runs, and lets nobody require another. If
// SCATTER_LANES is set, it also deals the work-items of a group of 64 to its lanes in another
// order.

#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

namespace {

using spv::Op;
using Words = std::vector<uint32_t>;

/// Four times the real size: Intel's 32 where 8 lanes run.
constexpr uint32_t kSizeFactor = 4;
/// The bits of the local id that are flipped, which moves both the lane and the subgroup.
constexpr uint32_t kScatter = 0b101010;

void Append(Words& words, Op op, std::initializer_list<uint32_t> operands) {
  words.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | static_cast<uint32_t>(op));
  words.insert(words.end(), operands);
}

/// Passes each load of the two built-ins through one more instruction.
Words Patched(std::span<const uint32_t> module) {
  Words words(module.begin(), module.begin() + 5);
  const uint32_t factor = module[3];
  const uint32_t scatter = factor + 1;
  const uint32_t zero = factor + 2;
  uint32_t bound = factor + 3;
  std::map<uint32_t, spv::BuiltIn> builtins;
  for (auto rest = module.subspan(5); !rest.empty(); rest = rest.subspan(rest[0] >> 16)) {
    const std::span<const uint32_t> inst = rest.first(rest[0] >> 16);
    const auto op = static_cast<Op>(inst[0] & 0xFFFF);
    const auto loads = [&](spv::BuiltIn builtin) {
      return op == Op::OpLoad && builtins.contains(inst[3]) && builtins[inst[3]] == builtin;
    };
    if (loads(spv::BuiltIn::SubgroupSize)) {
      const uint32_t real = bound++;
      Append(words, op, {inst[1], real, inst[3]});
      Append(words, Op::OpIMul, {inst[1], inst[2], real, factor});
    } else if (loads(spv::BuiltIn::LocalInvocationId) && std::getenv("SCATTER_LANES") != nullptr) {
      const uint32_t real = bound++;
      const uint32_t mask = bound++;
      Append(words, op, {inst[1], real, inst[3]});
      Append(words, Op::OpCompositeConstruct, {inst[1], mask, scatter, zero, zero});
      Append(words, Op::OpBitwiseXor, {inst[1], inst[2], real, mask});
    } else {
      words.insert(words.end(), inst.begin(), inst.end());
    }
    if (op == Op::OpDecorate && inst[2] == static_cast<uint32_t>(spv::Decoration::BuiltIn))
      builtins[inst[1]] = static_cast<spv::BuiltIn>(inst[3]);
    if (op == Op::OpTypeInt && inst[2] == 32 && inst[3] == 0) {
      Append(words, Op::OpConstant, {inst[1], factor, kSizeFactor});
      Append(words, Op::OpConstant, {inst[1], scatter, kScatter});
      Append(words, Op::OpConstant, {inst[1], zero, 0});
    }
  }
  words[3] = bound;
  return words;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

VKAPI_ATTR VkResult VKAPI_CALL vkCreateShaderModule(VkDevice device,
                                                    const VkShaderModuleCreateInfo* info,
                                                    const VkAllocationCallbacks* allocator,
                                                    VkShaderModule* module) {
  const Words words = Patched({info->pCode, info->codeSize / sizeof(uint32_t)});
  VkShaderModuleCreateInfo patched = *info;
  patched.pCode = words.data();
  patched.codeSize = words.size() * sizeof(uint32_t);
  return reinterpret_cast<PFN_vkCreateShaderModule>(dlsym(RTLD_NEXT, "vkCreateShaderModule"))(
      device, &patched, allocator, module);
}

VKAPI_ATTR void VKAPI_CALL vkGetPhysicalDeviceProperties2(VkPhysicalDevice device,
                                                          VkPhysicalDeviceProperties2* all) {
  reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(
      dlsym(RTLD_NEXT, "vkGetPhysicalDeviceProperties2"))(device, all);
  for (auto* next = static_cast<VkBaseOutStructure*>(all->pNext); next != nullptr;
       next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)
      reinterpret_cast<VkPhysicalDeviceVulkan11Properties*>(next)->subgroupSize *= kSizeFactor;
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES)
      reinterpret_cast<VkPhysicalDeviceSubgroupSizeControlProperties*>(next)
          ->requiredSubgroupSizeStages = 0;
  }
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
