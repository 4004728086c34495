#pragma once

#include <array>

#include "translator/ir/builder.h"

namespace clprintf2vk::checks {

/// A *stamp* says in 63 bits who made an access, and when. From the top down it has:
///
///   group    of the range
///   epoch    how many barriers that order this space the group has passed, from 1
///   team     its subgroup or warp, if the kernel has meetings of those
///   turn     which of those meetings it passed last, within the epoch
///   item     its index in the group
///   release  how many fences and releases it has passed, from 1, if the kernel also acquires
///   place    counted from 0 among the accesses that are checked
///
/// Of all the accesses to some bytes, two stamps are then enough to keep: the highest, and the
/// highest with group, team and item inverted. They are of two groups if two made accesses, or
/// else of two teams if two did in the last epoch, or else of two work-items if two did in the last
/// turn. So if any of the accesses is not ordered before a new one, one of those two is not.
///
/// The clocks get the bits that the launch leaves. One that runs out stops, and then orders all.
class Stamps {
 public:
  enum Field { kPlace, kRelease, kItem, kTurn, kTeam, kEpoch, kGroup, kFieldCount };

  struct Needs {
    uint32_t places = 0;
    bool has_teams = false;
    bool has_releases = false;
  };
  /// Emits what must run at the kernel's entry.
  Stamps(ir::Builder& builder, const Needs& needs);

  /// A field of this work-item's stamps, in 32 bits.
  ir::Value Own(ir::Builder& builder, Field field, ir::Space space = ir::Space::kGlobal) const;
  /// Its stamp at place 0, as if it had passed `releases_back` fewer releases.
  ir::Value Now(ir::Builder& builder, ir::Space space, uint32_t releases_back) const;
  ir::Value Get(ir::Builder& builder, ir::Value stamp, Field field) const;
  /// Inverts group, team and item.
  ir::Value Mirror(ir::Builder& builder, ir::Value stamp) const;
  /// A stamp's epoch and turn in 32 bits, which are never all zero.
  ir::Value Clock(ir::Builder& builder, ir::Value stamp) const;
  /// The clock at which that stamp's epoch began.
  ir::Value EpochStart(ir::Builder& builder, ir::Value stamp) const;
  ir::Value IsLast(ir::Builder& builder, ir::Value count, Field field) const;

  /// Why no meeting orders two accesses. At most the first that holds is meant.
  struct Distance {
    ir::Value is_other_group;
    ir::Value is_other_team;  ///< In the same epoch.
    ir::Value is_other_item;  ///< In the same turn.
  };
  Distance Compare(ir::Builder& builder, ir::Space space, ir::Value own, ir::Value other) const;

  /// Moves the clocks on, after a group's barrier or a team's meeting.
  void Pass(ir::Builder& builder, const ir::Inst* meeting) const;
  void PassRelease(ir::Builder& builder) const;

 private:
  ir::Value Last(ir::Builder& builder, Field field) const;
  ir::Value Next(ir::Builder& builder, ir::Value count, Field field) const;
  ir::Value TurnAfter(ir::Builder& builder, const ir::Inst* meeting, ir::Value turn) const;

  Needs needs_;
  std::array<ir::Value, kFieldCount> widths_{};
  std::array<ir::Value, kFieldCount> shifts_{};
  std::array<ir::Value, kFieldCount> masks_{};
  ir::Value group_;
  ir::Value identity_ = nullptr;  ///< Group, team and item in their places.
  ir::Value identity_mask_ = nullptr;
};

}  // namespace clprintf2vk::checks
