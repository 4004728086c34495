#pragma once

#include "translator/checks/releases.h"
#include "translator/checks/shared_accesses.h"

namespace clprintf2vk::checks {

/// One access, as one cell of the shadow sees it.
struct CellVisit {
  ir::Value address;  ///< Of the cell.
  const CellLayout& layout;
  ir::Space space;
  AccessKind kind;
  AccessKinds rivals;
  ir::Value present;  ///< The bits of `rivals` that this memory can have in this launch.
  ir::Value stamp;
  ir::Value value;  ///< 32 bits that stand for what a plain write stores in the granule.
};

/// Adds the access to the cell. Returns the stamp of an access that it races with, or zero.
///
/// Each access enters its stamp before it looks at the others', so of two that race, at least one
/// sees the other however they are scheduled. There is no loop and no lock.
ir::Value VisitCell(ir::Builder& builder, const Stamps& stamps, const Releases& releases,
                    const CellVisit& visit);

}  // namespace clprintf2vk::checks
