#include "runner/runtime/layer_records.h"

#include <fmt/core.h>

namespace clprintf2vk::runtime {

LayerRecords::LayerRecords(vulkan::LayerInbox& inbox) : inbox_(inbox) {
  inbox_.SetReceiver([packets = packets_](std::string_view text) { packets->Receive(text); });
}

bool LayerRecords::Replace(const RecordArea& area, const StreamPlan& plan) const {
  const uint32_t sent = area.header().counters.layer_cursor;
  if (sent > plan.layer_words) return messages() != 0;
  if (packets_->layer_words() != sent) return false;
  if (!area.Overflowed()) packets_->CopyTo(area.UsedHead());
  return true;
}

Error LayerShortfall(std::string_view errors) {
  return {ErrorCode::kLayerUnavailable,
          fmt::format("the validation layer did not deliver all of the kernel's output{}\n"
                      "  note: the direct transport needs no layer",
                      errors)};
}

}  // namespace clprintf2vk::runtime
