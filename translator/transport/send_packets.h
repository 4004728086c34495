#pragma once

#include <span>

#include "translator/transport/stream_access.h"

// Device code that sends parts of a stream through the layer, as abi/packet.h lays out. A packet is
// sent only if the layer's buffer has room for it, since old layers corrupt memory when it
// overflows. Each function ends the current block.

namespace clprintf2vk::transport {

/// Sends up to kMaxPacketWords of the invocation's own words.
void SendPacket(StreamAccess& stream, CodeValue position, std::span<const spirv::Id> words);

/// How many lanes' records of this size fit one packet, up to `most`.
uint32_t PackedLanes(uint32_t words, uint32_t most);

/// Sends the records of `lanes` neighbouring lanes in one packet, because the layer's cost is
/// mostly per message. The records of the active lanes must follow each other in the stream.
void SendPackedLanes(spirv::Generator& generator, StreamAccess& stream, CodeValue position,
                     std::span<const spirv::Id> words, uint32_t lanes);

}  // namespace clprintf2vk::transport
