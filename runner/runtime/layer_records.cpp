#include "runner/runtime/layer_records.h"

#include <fmt/core.h>

#include <algorithm>

namespace clprintf2vk::runtime {

// The stream is shorter than the layer's buffer, where each of its words takes more room.
LayerRecords::LayerRecords(vulkan::LayerInbox& inbox, const StreamPlan& plan)
    : inbox_(inbox),
      memory_(plan.layer_words * sizeof(uint32_t), HostMemory::Sharing::kPrivate),
      stream_(reinterpret_cast<uint32_t*>(memory_.bytes().data()), plan.layer_words),
      packets_(stream_) {
  inbox_.SetReceiver([this](std::string_view text) { packets_.Receive(text); });
}

bool LayerRecords::Replace(const RecordArea& area) const {
  const uint32_t sent = area.header().counters.layer_cursor;
  if (sent > stream_.size()) return messages() != 0;
  if (packets_.layer_words() != sent) return false;
  const std::span<uint32_t> head = area.UsedHead();
  if (!area.Overflowed())
    std::copy_n(stream_.begin(), std::min(head.size(), stream_.size()), head.begin());
  return true;
}

Error LayerShortfall(std::string_view errors) {
  return {ErrorCode::kLayerUnavailable,
          fmt::format("the validation layer did not deliver all of the kernel's output{}\n"
                      "  note: the direct transport needs no layer",
                      errors)};
}

}  // namespace clprintf2vk::runtime
