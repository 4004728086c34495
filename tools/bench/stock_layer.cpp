// A bare Vulkan program that runs a ready shader with no buffers and prints what the stock layer's
// DebugPrintf reports. It uses none of the runner, and leaves the layer's buffer size to a settings
// file. See workload.h.

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <string_view>

#include "tools/bench/workload.h"

namespace clprintf2vk::bench {
namespace {

#define CALL(function, ...) \
  if (function(__VA_ARGS__) < VK_SUCCESS) Fail(ErrorCode::kSystem, #function " failed")

VKAPI_ATTR VkBool32 VKAPI_CALL Print(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                     VkDebugUtilsMessageTypeFlagsEXT,
                                     const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  // The layer's framing varies by version, and the benchmark's lines all start with this word.
  if (const char* line = std::strstr(data->pMessage, "item ")) fputs_unlocked(line, stdout);
  return VK_FALSE;
}

VkInstance OpenLayer() {
  const std::vector enabled{VK_VALIDATION_FEATURE_ENABLE_DEBUG_PRINTF_EXT};
  const std::vector disabled{VK_VALIDATION_FEATURE_DISABLE_CORE_CHECKS_EXT,
                             VK_VALIDATION_FEATURE_DISABLE_SHADERS_EXT,
                             VK_VALIDATION_FEATURE_DISABLE_API_PARAMETERS_EXT,
                             VK_VALIDATION_FEATURE_DISABLE_THREAD_SAFETY_EXT,
                             VK_VALIDATION_FEATURE_DISABLE_OBJECT_LIFETIMES_EXT};
  VkDebugUtilsMessengerCreateInfoEXT messenger{
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT};
  messenger.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT;
  messenger.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
  messenger.pfnUserCallback = Print;
  const VkValidationFeaturesEXT features{
      VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, &messenger, 1, enabled.data(), 5, disabled.data()};
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_3;
  const char* const names[] = {"VK_LAYER_KHRONOS_validation", VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  &features,
                                  0,
                                  &application,
                                  1,
                                  &names[0],
                                  1,
                                  &names[1]};
  VkInstance instance = nullptr;
  CALL(vkCreateInstance, &info, nullptr, &instance);
  const auto listen = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  VkDebugUtilsMessengerEXT handle = nullptr;
  CALL(listen, instance, &messenger, nullptr, &handle);
  return instance;
}

VkDevice OpenBestDevice(VkInstance instance) {
  std::vector<VkPhysicalDevice> all(16);
  uint32_t count = all.size();
  CALL(vkEnumeratePhysicalDevices, instance, &count, all.data());
  VkPhysicalDevice best = all[0];
  for (uint32_t i = 0; i < count; ++i) {
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(all[i], &properties);
    if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) best = all[i];
  }
  VkLayerProperties layer{};
  count = 1;
  CALL(vkEnumerateDeviceLayerProperties, best, &count, &layer);
  fmt::print(stderr, "name stock layer 1.{}.{}\n", VK_API_VERSION_MINOR(layer.specVersion),
             VK_API_VERSION_PATCH(layer.specVersion));

  const float priority = 1;
  VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO};
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
  VkDevice device = nullptr;
  CALL(vkCreateDevice, best, &info, nullptr, &device);
  return device;
}

VkPipeline Compile(VkDevice device, std::string_view words) {
  VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
  code.codeSize = words.size();
  code.pCode = reinterpret_cast<const uint32_t*>(words.data());
  const VkPipelineLayoutCreateInfo empty{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"}};
  CALL(vkCreateShaderModule, device, &code, nullptr, &info.stage.module);
  CALL(vkCreatePipelineLayout, device, &empty, nullptr, &info.layout);
  VkPipeline pipeline = nullptr;
  CALL(vkCreateComputePipelines, device, nullptr, 1, &info, nullptr, &pipeline);
  return pipeline;
}

double Run(Workload& workload) {
  VkInstance instance = OpenLayer();
  VkDevice device = OpenBestDevice(instance);
  VkPipeline pipeline = Compile(device, workload.kernel);

  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO};
  one.commandBufferCount = 1;
  CALL(vkCreateCommandPool, device, &pool, nullptr, &one.commandPool);
  VkCommandBuffer commands = nullptr;
  CALL(vkAllocateCommandBuffers, device, &one, &commands);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CALL(vkBeginCommandBuffer, commands, &begin);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdDispatch(commands, workload.global / workload.local, 1, 1);
  CALL(vkEndCommandBuffer, commands);

  VkQueue queue = nullptr;
  vkGetDeviceQueue(device, 0, 0, &queue);
  VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO};
  submit.commandBufferCount = 1;
  submit.pCommandBuffers = &commands;
  const double seconds = Time([&] {
    CALL(vkQueueSubmit, queue, 1, &submit, nullptr);
    CALL(vkQueueWaitIdle, queue);
  });
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
  return seconds;
}

}  // namespace
}  // namespace clprintf2vk::bench

int main(int argc, char** argv) {
  return clprintf2vk::bench::Main(argc, argv, clprintf2vk::bench::Run);
}
