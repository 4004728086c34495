// Runs a translated kernel on a Vulkan device that this program makes itself, and decodes its exact
// text in this program's own debug callback.
//
//     example-own-device kernel.spv
//
// It launches one group of two work-items. To stay short it makes no buffers, so the kernel can
// have no parameters or program-scope data, and it leaves the clean-up after an error to the exit.

#include <clprintf2vk/exact_text.h>
#include <clprintf2vk/translate.h>
#include <vulkan/vulkan.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>

namespace {

using namespace clprintf2vk;

constexpr uint32_t kItems = 2;

#define CHECK(call) \
  if ((call) < VK_SUCCESS) throw Error(#call " failed")

VKAPI_ATTR VkBool32 VKAPI_CALL OnMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                         VkDebugUtilsMessageTypeFlagsEXT,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data,
                                         void* decoder) {
  const bool ours = static_cast<MessageDecoder*>(decoder)->Decode(
      data->pMessage, [](const Message& message) { std::cout << message.text; });
  if (!ours && severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) {
    std::cerr << data->pMessage << '\n';
  }
  return VK_FALSE;
}

VkInstance CreateInstance(const VkDebugUtilsMessengerCreateInfoEXT& messenger) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const auto enable = VK_VALIDATION_FEATURE_ENABLE_DEBUG_PRINTF_EXT;
  const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, &messenger, 1,
                                         &enable};
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const char* const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const VkInstanceCreateInfo info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &features, 0, &application, 1, &layer, 2, extensions};
  VkInstance instance = VK_NULL_HANDLE;
  CHECK(vkCreateInstance(&info, nullptr, &instance));
  return instance;
}

/// The first device, with all its features: Kernel::features lists those that are really needed.
VkDevice CreateDevice(VkInstance instance) {
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
  if (count == 0) throw Error("there is no Vulkan device");
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue};
  VkDevice device = VK_NULL_HANDLE;
  CHECK(vkCreateDevice(physical, &info, nullptr, &device));
  return device;
}

std::vector<std::byte> PushConstants(const Kernel& kernel) {
  std::vector<std::byte> bytes(kernel.push_constant_size);
  for (const LaunchField& field : kernel.launch_fields) {
    uint64_t value = 0;
    switch (field.kind) {
      using enum LaunchField::Kind;
      case kGlobalOffset:
      case kGroupBase: break;
      case kGlobalSize: value = field.dimension == 0 ? kItems : 1; break;
      case kGroupCount:
      case kWorkDim: value = 1; break;
      default: throw Error("the kernel needs a buffer");
    }
    std::memcpy(&bytes[field.offset], &value, field.size);
  }
  return bytes;
}

VkPipeline CreatePipeline(VkDevice device, VkPipelineLayout layout, const Kernel& kernel,
                          std::span<const uint32_t> words) {
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint32_t> values;
  for (const LaunchConstant& constant : kernel.launch_constants) {
    // Those that describe the device may keep their defaults.
    if (constant.kind == LaunchConstant::Kind::kDeviceFusesFma ||
        constant.kind == LaunchConstant::Kind::kDeviceDoubles) {
      continue;
    }
    entries.push_back({constant.spec_id, static_cast<uint32_t>(values.size() * 4), 4});
    values.push_back(constant.dimension == 0 ? kItems : 1);
  }
  const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                            values.size() * 4, values.data()};
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      words.size_bytes(), words.data()};
  VkShaderModule shader = VK_NULL_HANDLE;
  CHECK(vkCreateShaderModule(device, &code, nullptr, &shader));
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, shader, kernel.name.c_str(), &specialization},
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  vkDestroyShaderModule(device, shader, nullptr);
  return pipeline;
}

void Dispatch(VkDevice device, const Kernel& kernel, std::span<const uint32_t> words) {
  const std::vector<std::byte> push = PushConstants(kernel);
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel.push_constant_size};
  const VkPipelineLayoutCreateInfo layout_info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = push.empty() ? 0U : 1U,
      .pPushConstantRanges = &range};
  VkPipelineLayout layout = VK_NULL_HANDLE;
  CHECK(vkCreatePipelineLayout(device, &layout_info, nullptr, &layout));
  VkPipeline pipeline = CreatePipeline(device, layout, kernel, words);

  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandPool pool = VK_NULL_HANDLE;
  CHECK(vkCreateCommandPool(device, &pool_info, nullptr, &pool));
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CHECK(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  if (!push.empty()) {
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, range.size, push.data());
  }
  vkCmdDispatch(commands, 1, 1, 1);
  CHECK(vkEndCommandBuffer(commands));

  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device, 0, 0, &queue);
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(queue));

  vkDestroyCommandPool(device, pool, nullptr);
  vkDestroyPipeline(device, pipeline, nullptr);
  vkDestroyPipelineLayout(device, layout, nullptr);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw Error("usage: example-own-device kernel.spv");
  std::ifstream file(argv[1], std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const Translation translation = Translate(LoadWords(std::as_bytes(std::span(bytes))));
  const Kernel& kernel = translation.reflection.kernels.front();
  if (!kernel.parameters.empty()) throw Error("the kernel has parameters");

  MessageDecoder decoder(translation.reflection);
  const VkDebugUtilsMessengerCreateInfoEXT messenger_info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = OnMessage,
      .pUserData = &decoder};
  VkInstance instance = CreateInstance(messenger_info);
  const auto create_messenger = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  const auto destroy_messenger = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"));
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  CHECK(create_messenger(instance, &messenger_info, nullptr, &messenger));
  VkDevice device = CreateDevice(instance);

  Dispatch(device, kernel, PrepareExactText(translation.module, kernel));

  vkDestroyDevice(device, nullptr);
  destroy_messenger(instance, messenger, nullptr);
  vkDestroyInstance(instance, nullptr);
  return 0;
} catch (const clprintf2vk::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
