// make_pipeline MODULE ENTRY: has the first Vulkan device compile a translated kernel, and runs
// nothing. That is all that RADV can do without a GPU. The status is 2 if there is no device.

#include <vulkan/vulkan.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <vector>

namespace {

constexpr int kNoDevice = 2;

template <typename Info>
Info Described(VkStructureType type, void* next = nullptr) {
  Info info{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  info.sType = type;
  info.pNext = next;
  return info;
}

/// With all the features of Vulkan 1.2 that it has.
VkDevice OpenDevice(VkPhysicalDevice physical) {
  auto vulkan11 = Described<VkPhysicalDeviceVulkan11Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  auto vulkan12 = Described<VkPhysicalDeviceVulkan12Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &vulkan11);
  auto features =
      Described<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &vulkan12);
  vkGetPhysicalDeviceFeatures2(physical, &features);
  const auto info = Described<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features);
  VkDevice device = VK_NULL_HANDLE;
  vkCreateDevice(physical, &info, nullptr, &device);
  return device;
}

bool Compile(VkDevice device, const std::vector<uint32_t>& words, const char* entry) {
  auto info =
      Described<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.pName = entry;

  // The first constant of a kernel that has none of its own is the size of its group.
  constexpr uint32_t kGroupItems = 128;
  const VkSpecializationMapEntry first{0, 0, sizeof kGroupItems};
  const VkSpecializationInfo constants{1, &first, sizeof kGroupItems, &kGroupItems};
  info.stage.pSpecializationInfo = &constants;

  auto module = Described<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  module.codeSize = words.size() * sizeof(uint32_t);
  module.pCode = words.data();
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  auto layout =
      Described<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layout.pushConstantRangeCount = 1;
  layout.pPushConstantRanges = &range;

  VkPipeline pipeline = VK_NULL_HANDLE;
  const bool compiled =
      vkCreateShaderModule(device, &module, nullptr, &info.stage.module) == VK_SUCCESS &&
      vkCreatePipelineLayout(device, &layout, nullptr, &info.layout) == VK_SUCCESS &&
      vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline) == VK_SUCCESS;
  vkDestroyPipeline(device, pipeline, nullptr);
  vkDestroyPipelineLayout(device, info.layout, nullptr);
  vkDestroyShaderModule(device, info.stage.module, nullptr);
  return compiled;
}

}  // namespace

int main(int argc, char** argv) {
  std::error_code error;
  const uintmax_t bytes = argc == 3 ? std::filesystem::file_size(argv[1], error) : 0;
  if (error || bytes == 0) {
    std::fputs("usage: make_pipeline MODULE ENTRY\n", stderr);
    return 1;
  }
  std::vector<uint32_t> words(bytes / sizeof(uint32_t));
  std::ifstream(argv[1], std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()),
            static_cast<std::streamsize>(words.size() * sizeof(uint32_t)));

  auto application = Described<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = Described<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  VkInstance instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&info, nullptr, &instance) != VK_SUCCESS) return kNoDevice;
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  vkEnumeratePhysicalDevices(instance, &count, &physical);
  VkDevice device = physical != VK_NULL_HANDLE ? OpenDevice(physical) : VK_NULL_HANDLE;
  const int status = device == VK_NULL_HANDLE ? kNoDevice : Compile(device, words, argv[2]) ? 0 : 1;
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
  return status;
}
