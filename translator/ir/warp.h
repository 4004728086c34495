#pragma once

#include <cstdint>

namespace clprintf2vk::ir {

/// A warp is this many work-items in the order of their local index, whatever the subgroups are.
inline constexpr uint32_t kWarpLanes = 32;

/// What an Op::kWarp does. Its operands are a mask of lanes, a value and a lane, of 32 bits each.
/// The result lies in the low half of 64 bits. The high half is 1 if the lanes can never meet.
enum class WarpOperation : uint8_t {
  /// Waits until each lane of the mask has returned, or waits with that same mask. Gives the value
  /// of the lane that is named, or 0 if there is no such lane any more.
  kShuffle,
  kBallot,  ///< Waits likewise. Gives the lanes of the mask whose value is not 0.
  /// Waits for the lanes that are earlier in the code, and gives those that are then here.
  kConverge,
  kNothing,  ///< Only has ScheduleWarps take charge of the kernel's barriers.
};

constexpr bool WaitsForMask(WarpOperation operation) {
  return operation == WarpOperation::kShuffle || operation == WarpOperation::kBallot;
}

}  // namespace clprintf2vk::ir
