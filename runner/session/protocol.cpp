#include "runner/session/protocol.h"

#include <nlohmann/json.hpp>

// The members that cross, as CBOR.
#define CLPRINTF2VK_MEMBERS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

namespace clprintf2vk {

CLPRINTF2VK_MEMBERS(RuntimeOptions, name, validate, masked_features)
CLPRINTF2VK_MEMBERS(Target::Limits, subgroup_size, push_constant_bytes, preserves_subnormals,
                    preserves_signed_zero_inf_nan, rounds_to_nearest, rounds_toward_zero)
CLPRINTF2VK_MEMBERS(Target, is_portable, missing_features, limits, quirks)
CLPRINTF2VK_MEMBERS(StreamOptions, work_items, filter, has_ring, has_spill, uses_layer,
                    shared_lanes)
CLPRINTF2VK_MEMBERS(ImageFormat, order, type)
CLPRINTF2VK_MEMBERS(ImageShape, format, width, height, depth, layers)
CLPRINTF2VK_MEMBERS(Sampler, normalized, addressing, linear)
CLPRINTF2VK_MEMBERS(HostMemory::Ticket, id, size)

namespace runtime {

CLPRINTF2VK_MEMBERS(DeviceFacts, name, target, is_cpu, shares_host_memory, memory_bytes,
                    max_allocation)
CLPRINTF2VK_MEMBERS(Range, dimensions, global, local, offset)
CLPRINTF2VK_MEMBERS(BoundArguments::Pointer, offset, buffer)
CLPRINTF2VK_MEMBERS(BoundArguments::Descriptor, parameter, buffer)
CLPRINTF2VK_MEMBERS(BoundArguments::Image, buffer, shape)
CLPRINTF2VK_MEMBERS(BoundArguments, block, pointers, descriptors, local_sizes, images, samplers)
CLPRINTF2VK_MEMBERS(StreamPlan, options, capacity, head_words, ring_words, fault_capacity,
                    layer_words, uses_counters, only)
CLPRINTF2VK_MEMBERS(Ending, kind, detail)

}  // namespace runtime

namespace session {

using nlohmann::json;

CLPRINTF2VK_MEMBERS(RunOrder, kernel, range, arguments, plan, read_back, has_timeout)
CLPRINTF2VK_MEMBERS(RunTrace, ending, layer_messages, layer_fell_short, layer_errors, setup_seconds,
                    compile_seconds, kernel_seconds, fetch_seconds)
CLPRINTF2VK_MEMBERS(OpenRequest, options)
CLPRINTF2VK_MEMBERS(RunRequest, module_number, words, reflection, spec_values, order, records,
                    buffers)
CLPRINTF2VK_MEMBERS(StopRequest, ending)
CLPRINTF2VK_MEMBERS(Failure, code, text)

namespace {

template <size_t Index = 0>
WorkerMessage Decode(size_t index, const json& body) {
  if constexpr (Index + 1 < std::variant_size_v<WorkerMessage>) {
    if (index != Index) return Decode<Index + 1>(index, body);
  }
  std::variant_alternative_t<Index, WorkerMessage> message;
  if constexpr (!std::is_empty_v<decltype(message)>) body.get_to(message);
  return message;
}

}  // namespace

void Send(const Channel& channel, const WorkerMessage& message) {
  json body;
  std::visit(
      [&]<typename Kind>(const Kind& alternative) {
        if constexpr (!std::is_empty_v<Kind>) body = alternative;
      },
      message);
  channel.Send(json::to_cbor(json::array({message.index(), std::move(body)})));
}

std::optional<WorkerMessage> Receive(const Channel& channel) {
  const std::optional<std::vector<uint8_t>> bytes = channel.Receive();
  if (!bytes) return std::nullopt;
  const json pair = json::from_cbor(*bytes);
  return Decode(pair[0].get<size_t>(), pair[1]);
}

}  // namespace session
}  // namespace clprintf2vk
