#pragma once

#include <cstddef>

#include "runner/runtime/record_area.h"
#include "runner/session/executor.h"

namespace clprintf2vk::session {

/// Readies the pages that a kernel is about to print into, with the time that its caller spends
/// waiting. A CPU device's threads otherwise queue behind each other at every small page.
class RoomAhead {
 public:
  RoomAhead(const HostMemory& records, const RunOrder& order);

  /// Does a short step. Returns false if enough is ready for now.
  bool Advance();

 private:
  const HostMemory& records_;
  runtime::RecordArea area_;
  size_t least_lead_;
  size_t ready_ = 0;  ///< In bytes from the start of the head, like the lead.
};

}  // namespace clprintf2vk::session
