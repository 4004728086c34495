// A bare Vulkan program that runs a ready shader with no buffers and prints what the stock layer's
// DebugPrintf reports. It uses none of the runner, and leaves the layer's buffer size to a settings
// file. See workload.h.

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <string_view>

#include "tools/bench/bare_vulkan.h"

namespace clprintf2vk::bench {
namespace {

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

void NameLayer(VkPhysicalDevice device) {
  VkLayerProperties layer{};
  uint32_t count = 1;
  CALL(vkEnumerateDeviceLayerProperties, device, &count, &layer);
  fmt::print(stderr, "name stock layer 1.{}.{}\n", VK_API_VERSION_MINOR(layer.specVersion),
             VK_API_VERSION_PATCH(layer.specVersion));
}

double Run(Workload& workload) {
  VkInstance instance = OpenLayer();
  const BareDevice bare(instance);
  NameLayer(bare.physical);
  VkPipeline pipeline = bare.Compile(workload.kernel, bare.PipelineLayout({}));

  VkCommandBuffer commands = bare.commands;
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CALL(vkBeginCommandBuffer, commands, &begin);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdDispatch(commands, workload.global / workload.local, 1, 1);
  CALL(vkEndCommandBuffer, commands);

  const double seconds = Time([&] {
    bare.Submit(nullptr);
    CALL(vkQueueWaitIdle, bare.queue);
  });
  vkDestroyDevice(bare.device, nullptr);
  vkDestroyInstance(instance, nullptr);
  return seconds;
}

}  // namespace
}  // namespace clprintf2vk::bench

int main(int argc, char** argv) {
  return clprintf2vk::bench::Main(argc, argv, clprintf2vk::bench::Run);
}
