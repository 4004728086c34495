// Preloaded into vk-run, this gives the driver the fault that DRIVER_FAULT names:
//
//   lose-device   The device is lost after a kernel has run, as after a watchdog's reset.
//   drop-group    The last of a dispatch's several groups never runs.
//
// It writes "dispatched" to standard error for each kernel that runs.

#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

std::atomic<bool> is_doomed = false;

bool HasFault(std::string_view name) {
  const char* fault = std::getenv("DRIVER_FAULT");
  return fault != nullptr && fault == name;
}

template <typename Function>
Function Real(const char* name) {
  return reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
VKAPI_ATTR void VKAPI_CALL vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y,
                                         uint32_t z) {
  if (x != 0) {
    std::fputs("dispatched\n", stderr);
    is_doomed = HasFault("lose-device");
    if (HasFault("drop-group") && x > 1) --x;
  }
  Real<PFN_vkCmdDispatch>("vkCmdDispatch")(commands, x, y, z);
}

VKAPI_ATTR VkResult VKAPI_CALL vkQueueWaitIdle(VkQueue queue) {
  const VkResult result = Real<PFN_vkQueueWaitIdle>("vkQueueWaitIdle")(queue);
  return is_doomed ? VK_ERROR_DEVICE_LOST : result;
}

VKAPI_ATTR VkResult VKAPI_CALL vkWaitForFences(VkDevice device, uint32_t count,
                                               const VkFence* fences, VkBool32 all,
                                               uint64_t timeout) {
  const VkResult result =
      Real<PFN_vkWaitForFences>("vkWaitForFences")(device, count, fences, all, timeout);
  return is_doomed && result == VK_SUCCESS ? VK_ERROR_DEVICE_LOST : result;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
