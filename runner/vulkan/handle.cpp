#include "runner/vulkan/handle.h"

#include <fmt/core.h>

#include <string>

namespace clprintf2vk::vulkan {
namespace {

std::string ResultName(VkResult result) {
  switch (result) {
#define CLPRINTF2VK_NAME(value) \
  case value: return #value
    CLPRINTF2VK_NAME(VK_ERROR_OUT_OF_HOST_MEMORY);
    CLPRINTF2VK_NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CLPRINTF2VK_NAME(VK_ERROR_INITIALIZATION_FAILED);
    CLPRINTF2VK_NAME(VK_ERROR_DEVICE_LOST);
    CLPRINTF2VK_NAME(VK_ERROR_MEMORY_MAP_FAILED);
    CLPRINTF2VK_NAME(VK_ERROR_LAYER_NOT_PRESENT);
    CLPRINTF2VK_NAME(VK_ERROR_EXTENSION_NOT_PRESENT);
    CLPRINTF2VK_NAME(VK_ERROR_FEATURE_NOT_PRESENT);
    CLPRINTF2VK_NAME(VK_ERROR_INCOMPATIBLE_DRIVER);
    CLPRINTF2VK_NAME(VK_ERROR_TOO_MANY_OBJECTS);
    CLPRINTF2VK_NAME(VK_ERROR_UNKNOWN);
    CLPRINTF2VK_NAME(VK_ERROR_OUT_OF_POOL_MEMORY);
    CLPRINTF2VK_NAME(VK_ERROR_INVALID_EXTERNAL_HANDLE);
    CLPRINTF2VK_NAME(VK_ERROR_VALIDATION_FAILED_EXT);
    CLPRINTF2VK_NAME(VK_ERROR_INVALID_SHADER_NV);
#undef CLPRINTF2VK_NAME
    default: return fmt::format("VkResult {}", static_cast<int>(result));
  }
}

}  // namespace

CallFailed::CallFailed(std::string_view call, VkResult result)
    : Error(ErrorCode::kDriver, fmt::format("{} failed with {}", call, ResultName(result))),
      result_(result) {}

}  // namespace clprintf2vk::vulkan
