#include "runner/session/protocol.h"

#include "runner/runtime/crossing_members.h"

namespace clprintf2vk {

CLPRINTF2VK_MEMBERS(Target::Limits, subgroup_size, push_constant_bytes, preserves_subnormals,
                    preserves_signed_zero_inf_nan, rounds_to_nearest, rounds_toward_zero)
CLPRINTF2VK_MEMBERS(Target, is_portable, missing_features, limits, quirks)
CLPRINTF2VK_MEMBERS(StreamOptions, work_items, filter, has_ring, has_spill, has_shares, uses_layer,
                    shared_lanes, stores_by_exchange)

namespace runtime {

CLPRINTF2VK_MEMBERS(DeviceFacts, name, target, is_cpu, shares_host_memory, memory_bytes,
                    max_allocation)
CLPRINTF2VK_MEMBERS(BoundArguments::Pointer, offset, buffer)
CLPRINTF2VK_MEMBERS(BoundArguments::Descriptor, parameter, buffer)
CLPRINTF2VK_MEMBERS(BoundArguments::Image, buffer, shape)
CLPRINTF2VK_MEMBERS(BoundArguments, block, pointers, descriptors, local_sizes, images, samplers)
CLPRINTF2VK_MEMBERS(StreamPlan, options, capacity, head_words, ring_words, fault_capacity,
                    layer_words, counts_on_device, only)
CLPRINTF2VK_MEMBERS(Ending, kind, detail)

}  // namespace runtime

namespace session {

CLPRINTF2VK_MEMBERS(RunOrder, kernel, range, arguments, plan, read_back, has_timeout)
CLPRINTF2VK_MEMBERS(RunTrace, ending, layer_messages, layer_fell_short, layer_errors, setup_seconds,
                    compile_seconds, kernel_seconds, fetch_seconds)
CLPRINTF2VK_MEMBERS(OpenRequest, options, open_early)
CLPRINTF2VK_MEMBERS(RunRequest, module_number, words, reflection, spec_values, order, records,
                    buffers)
CLPRINTF2VK_MEMBERS(StopRequest, ending)
CLPRINTF2VK_MEMBERS(Failure, code, text)

void Send(const Channel& channel, const WorkerMessage& message) {
  SendAlternative(channel, message);
}

std::optional<WorkerMessage> Receive(const Channel& channel) {
  return ReceiveAlternative<WorkerMessage>(channel);
}

}  // namespace session
}  // namespace clprintf2vk
