#pragma once

#include "clprintf2vk/faults.h"
#include "translator/ir/marker.h"

namespace clprintf2vk::checks {

/// A fault of two work-items, which stops neither. Places index Kernel::checked_places.
struct PairedFault {
  ir::Value place;
  ir::Value detail;  ///< 64 bits. The others have 32.
  ir::Value second_place;
  ir::Value second_group;
  ir::Value second_item;
};

inline void EmitFaultAt(ir::Builder& b, const PairedFault& fault) {
  ir::Value group = b.Shl(b.Resize(fault.second_group, 64), kSecondGroupShift);
  ir::Value second = b.Add(group, b.Resize(b.Add(fault.second_item, 1), 64));
  const ir::Value fixed[kLongFaultWords] = {
      b.Or(fault.place, kPlaceFault),  b.Extract(fault.detail, 0, 32),
      b.Extract(fault.detail, 32, 32), b.Add(fault.second_place, 1),
      b.Extract(second, 0, 32),        b.Extract(second, 32, 32)};
  ir::EmitRecordMarker(b, kFaultSite, b.U32(0), fixed);
}

}  // namespace clprintf2vk::checks
