#include <algorithm>
#include <bit>

#include "clprintf2vk/stream.h"
#include "translator/abi/packet.h"

namespace clprintf2vk {

using namespace transport;

void PacketReceiver::Receive(std::string_view layer_text) {
  std::array<uint32_t, kMaxMessageWords> storage;
  const auto message = ParseMessage(layer_text, OperandWidth::kTwoWords, storage);
  if (!message) return;
  uint64_t position = (*message)[0];
  const uint32_t mask = (*message)[1] >> kLaneMaskShift;
  const uint32_t size = (*message)[1] & ((1 << kLaneMaskShift) - 1);
  if (mask == 0 || size == 0) return;

  const std::span<const uint32_t> payload = message->subspan(kControlWords);
  const size_t lanes = payload.size() / Even(size);
  const auto sender = static_cast<uint32_t>(std::countr_zero(mask));
  for (uint32_t rest = mask; rest != 0; rest &= rest - 1, position += Even(size)) {
    const uint32_t slot = std::countr_zero(rest) ^ sender;
    if (slot >= lanes) return;
    const std::span<const uint32_t> words = payload.subspan(slot * Even(size), size);
    if (position + size <= stream_.size()) std::ranges::copy(words, &stream_[position]);
  }
  ++messages_;
  layer_words_ += kLayerOverheadWords + message->size();
}

}  // namespace clprintf2vk
