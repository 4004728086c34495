#include <algorithm>
#include <bit>

#include "translator/abi/piece.h"
#include "translator/transport/stream.h"

namespace clprintf2vk::transport {

void PieceReceiver::Receive(std::string_view layer_text) {
  std::array<uint32_t, kMaxMessageWords> storage;
  const auto message = ParseMessage(layer_text, OperandWidth::kTwoWords, storage);
  if (!message) return;
  size_t position = (*message)[0];
  const uint32_t mask = (*message)[1] >> kLaneMaskShift;
  const uint32_t size = (*message)[1] & ((1 << kLaneMaskShift) - 1);
  if (mask == 0 || size == 0) return;
  const std::span<const uint32_t> payload = message->subspan(kControlWords);
  const size_t lanes = payload.size() / Even(size);
  const auto sender = static_cast<uint32_t>(std::countr_zero(mask));
  for (uint32_t rest = mask; rest != 0; rest &= rest - 1, position += size) {
    const uint32_t slot = std::countr_zero(rest) ^ sender;
    if (slot >= lanes || position + size > stream_.size()) return;
    std::ranges::copy(payload.subspan(slot * Even(size), size), &stream_[position]);
  }
  ++messages_;
  stream_words_ += payload.size();
  layer_words_ += kLayerOverheadWords + message->size();
}

}  // namespace clprintf2vk::transport
