#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <unordered_map>

#include "translator/checks/objects.h"

namespace clprintf2vk::checks {

enum AccessKind : uint32_t { kPlainRead, kPlainWrite, kAtomicRead, kAtomicWrite, kAccessKinds };
using AccessKinds = std::bitset<kAccessKinds>;

/// Where Shadow::buffer_uses has the kinds of access.
inline constexpr unsigned kUsedKindsShift = 4;

/// How the shadow of some memory is laid out. Each `granule` bytes have a cell, which holds two
/// stamps for each of `kinds`, and then what it takes to compare the values of plain writes.
struct CellLayout {
  static constexpr uint32_t kPartBytes = 16;

  AccessKinds kinds;
  uint32_t granule = 8;  ///< No write covers only a part of one.

  /// Where a kind's stamps lie. The values lie at kAccessKinds.
  uint32_t OffsetOf(uint32_t kind) const;
  uint32_t bytes() const { return OffsetOf(kAccessKinds) + (kinds[kPlainWrite] ? kPartBytes : 0); }
};

/// An access that may race.
struct SharedAccess {
  AccessKind kind = kPlainRead;
  // The kinds that it may race with. Both may be set for a generic pointer.
  AccessKinds global_rivals{};  ///< Or those of its image.
  AccessKinds local_rivals{};
  ir::PointsTo::Class local_class = 0;
  std::optional<uint32_t> parameter{};  ///< The buffer that it reaches straight through.
};

/// Leaves out the accesses that cannot race: those with nothing to conflict with, such as reads of
/// a local variable between two barriers with no write of it between them.
struct SharedAccesses {
  std::unordered_map<const ir::Inst*, SharedAccess> accesses;
  CellLayout global;  ///< For every buffer, since two arguments may be one, and for images.
  std::map<ir::PointsTo::Class, CellLayout> local;
};

/// Also lists in `kernel` the global memory that needs a shadow.
SharedAccesses FindSharedAccesses(ir::Function& function, const Objects& objects, Kernel& kernel);

}  // namespace clprintf2vk::checks
