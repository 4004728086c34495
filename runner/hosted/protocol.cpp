#include "runner/hosted/protocol.h"

#include "runner/runtime/crossing_members.h"

namespace clprintf2vk::hosted {

CLPRINTF2VK_MEMBERS(DeviceOpened, journal, name, shares_host_memory)
CLPRINTF2VK_MEMBERS(SharedMemory, memory, holds_counters)
CLPRINTF2VK_MEMBERS(KernelLoaded, id, name, words, reflection)
CLPRINTF2VK_MEMBERS(LaunchCaptured::Buffer, parameter, field, file, size)
CLPRINTF2VK_MEMBERS(LaunchCaptured, folder, kernel, range, block, local_sizes, images, samplers,
                    buffers, spec_values, caveats)

void Send(const Channel& channel, const HostedMessage& message) {
  SendAlternative(channel, message);
}

std::optional<HostedMessage> Receive(const Channel& channel) {
  return ReceiveAlternative<HostedMessage>(channel);
}

}  // namespace clprintf2vk::hosted
