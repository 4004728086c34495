// Preloaded into vk-run, this makes the driver lose its device after a kernel has run, as a GPU
// does after a wild access. It happens once if the file that LOSE_DEVICE_ONCE names exists, and
// every time without that variable.

#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include <atomic>
#include <cstdlib>

namespace {

std::atomic<bool> is_doomed = false;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

VKAPI_ATTR void VKAPI_CALL vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y,
                                         uint32_t z) {
  const char* once = std::getenv("LOSE_DEVICE_ONCE");
  if (x != 0 && (once == nullptr || unlink(once) == 0)) is_doomed = true;
  reinterpret_cast<PFN_vkCmdDispatch>(dlsym(RTLD_NEXT, "vkCmdDispatch"))(commands, x, y, z);
}

VKAPI_ATTR VkResult VKAPI_CALL vkQueueWaitIdle(VkQueue queue) {
  const VkResult result =
      reinterpret_cast<PFN_vkQueueWaitIdle>(dlsym(RTLD_NEXT, "vkQueueWaitIdle"))(queue);
  return is_doomed ? VK_ERROR_DEVICE_LOST : result;
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
