#include "runner/vulkan/handle.h"

#include <algorithm>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::vulkan {
namespace {

struct ResultName {
  int value;
  const char* name;
};

constexpr ResultName kResultNames[] = {
#include "vulkan_result_names.inc"
};

}  // namespace

std::string DescribeFailure(std::string_view call, VkResult result) {
  const ResultName* found = std::ranges::find(kResultNames, result, &ResultName::value);
  if (found != std::end(kResultNames)) return fmt::format("{} failed with {}", call, found->name);
  return fmt::format("{} failed with VkResult {}", call, static_cast<int>(result));
}

void Check(VkResult result, std::string_view call) {
  if (result >= VK_SUCCESS) return;
  ErrorCode code = ErrorCode::kDriver;
  if (result == VK_ERROR_DEVICE_LOST) code = ErrorCode::kDeviceLost;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    code = ErrorCode::kOutOfMemory;
  }
  throw Error(code, DescribeFailure(call, result));
}

}  // namespace clprintf2vk::vulkan
