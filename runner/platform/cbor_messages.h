#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <variant>

#include "runner/platform/channel.h"

// Sends the alternatives of a variant over a channel, as CBOR.

/// Lists the members of a type that cross.
#define CLPRINTF2VK_MEMBERS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

namespace clprintf2vk {

template <typename Message>
void SendAlternative(const Channel& channel, const Message& message) {
  using nlohmann::json;
  json body;
  std::visit(
      [&]<typename Kind>(const Kind& alternative) {
        if constexpr (!std::is_empty_v<Kind>) body = alternative;
      },
      message);
  channel.Send(json::to_cbor(json::array({message.index(), std::move(body)})));
}

template <typename Message, size_t Index = 0>
Message DecodeAlternative(size_t index, const nlohmann::json& body) {
  if constexpr (Index + 1 < std::variant_size_v<Message>) {
    if (index != Index) return DecodeAlternative<Message, Index + 1>(index, body);
  }
  std::variant_alternative_t<Index, Message> message;
  if constexpr (!std::is_empty_v<decltype(message)>) body.get_to(message);
  return message;
}

/// No value once the other end is closed.
template <typename Message>
std::optional<Message> ReceiveAlternative(const Channel& channel) {
  const std::optional<std::vector<uint8_t>> bytes = channel.Receive();
  if (!bytes) return std::nullopt;
  const auto pair = nlohmann::json::from_cbor(*bytes);
  return DecodeAlternative<Message>(pair[0].get<size_t>(), pair[1]);
}

}  // namespace clprintf2vk
