#pragma once

#include <cstdint>

namespace clprintf2vk::checks {

/// What a work-item keeps for the checks of races and barriers. Stopping's slots lie below these.
enum RaceSlot : uint32_t {
  // Stamps' clocks. The first two have a slot for global memory, and then one for local.
  kEpochSlots = 16,
  kTurnSlots = kEpochSlots + 2,
  kReleaseSlot = kTurnSlots + 2,
  kAcquiredSlot,
  // Its first race.
  kRacePlaceSlot,
  kRacePointerSlot,
  kRaceStampSlot,
  kMeetingsSlot,
  kLastBarrierSlot,
};

}  // namespace clprintf2vk::checks
