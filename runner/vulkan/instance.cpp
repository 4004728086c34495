#include "runner/vulkan/instance.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::vulkan {
namespace {

constexpr const char* kLayerName = "VK_LAYER_KHRONOS_validation";
constexpr size_t kMaxErrorText = 8192;

VKAPI_ATTR VkBool32 VKAPI_CALL OnMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                         VkDebugUtilsMessageTypeFlagsEXT,
                                         const VkDebugUtilsMessengerCallbackDataEXT* message,
                                         void* inbox) {
  static_cast<LayerInbox*>(inbox)->Deliver(severity, *message);
  return VK_FALSE;
}

}  // namespace

void LayerInbox::Deliver(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                         const VkDebugUtilsMessengerCallbackDataEXT& message) {
  const std::string_view id = message.pMessageIdName != nullptr ? message.pMessageIdName : "";
  const std::lock_guard lock(mutex_);
  if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT) {
    if (receiver_ && id.ends_with("DEBUG-PRINTF")) receiver_(message.pMessage);
  } else if (id.ends_with("-state-timeout")) {
    timed_out_ = true;
  } else if (errors_.size() < kMaxErrorText) {
    errors_ += fmt::format("\n  layer: [{}] {}", id, message.pMessage);
  }
}

void LayerInbox::SetReceiver(Receiver receiver) {
  const std::lock_guard lock(mutex_);
  receiver_ = std::move(receiver);
}

std::string LayerInbox::TakeErrors() {
  const std::lock_guard lock(mutex_);
  return std::exchange(errors_, {});
}

bool LayerInbox::TakeTimeout() {
  const std::lock_guard lock(mutex_);
  return std::exchange(timed_out_, false);
}

Instance::Instance(LayerUse layer) : layer_(layer) {
  const bool loads_layer = layer.printf || layer.validation;
  // Devices need only 1.2, but some offer non-semantic instructions as part of 1.3 alone.
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "clprintf2vk",
                                      .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};

  // Chained into the instance as well, or the layer would write to standard output meanwhile.
  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = OnMessage,
      .pUserData = &inbox_};
  std::vector<VkValidationFeatureEnableEXT> enables;
  std::vector disables{VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT};
  VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                   .pNext = &messenger};
  const char* const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  if (loads_layer) {
    if (layer.printf) enables.push_back(VK_VALIDATION_FEATURE_ENABLE_DEBUG_PRINTF_EXT);
    if (layer.validation) {
      enables.push_back(VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT);
    } else {
      disables.insert(disables.end(), {VK_VALIDATION_FEATURE_DISABLE_SHADERS_EXT,
                                       VK_VALIDATION_FEATURE_DISABLE_THREAD_SAFETY_EXT,
                                       VK_VALIDATION_FEATURE_DISABLE_API_PARAMETERS_EXT,
                                       VK_VALIDATION_FEATURE_DISABLE_OBJECT_LIFETIMES_EXT,
                                       VK_VALIDATION_FEATURE_DISABLE_CORE_CHECKS_EXT});
    }
    features.enabledValidationFeatureCount = enables.size();
    features.pEnabledValidationFeatures = enables.data();
    features.disabledValidationFeatureCount = disables.size();
    features.pDisabledValidationFeatures = disables.data();
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kLayerName;
    info.enabledExtensionCount = std::size(extensions);
    info.ppEnabledExtensionNames = extensions;
  }

  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    Fail(ErrorCode::kNoDevice,
         "there is no Vulkan device: {}\n"
         "  note: install your GPU's Vulkan driver, or mesa-vulkan-drivers to run on the CPU",
         DescribeFailure("vkCreateInstance", result));
  }
  if (loads_layer && result == VK_ERROR_LAYER_NOT_PRESENT) {
    Fail(ErrorCode::kLayerUnavailable,
         "the Khronos validation layer is not installed\n"
         "  note: install the package vulkan-validationlayers, or point VK_LAYER_PATH at the "
         "Vulkan SDK's layers\n"
         "  note: the direct transport needs no layer");
  }
  Check(result, "vkCreateInstance");
  instance_ = {instance, [](VkInstance handle) { vkDestroyInstance(handle, nullptr); }};
  if (!loads_layer) return;

  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"));
  VkDebugUtilsMessengerEXT handle = VK_NULL_HANDLE;
  Check(create(instance, &messenger, nullptr, &handle), "vkCreateDebugUtilsMessengerEXT");
  messenger_ = {handle, [=](VkDebugUtilsMessengerEXT owned) { destroy(instance, owned, nullptr); }};
}

}  // namespace clprintf2vk::vulkan
