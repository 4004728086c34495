#pragma once

#include "clprintf2vk/target.h"

namespace clprintf2vk {

/// Each has a row in quirks/drivers.cpp, and a file beside it with the evidence and the remedy.
enum class Quirk : uint32_t {
  // Control flow and synchronization.
  kLoopLimit,
  kDeletedLoops,
  kFencesYield,
  kIdleLoads,
  kSubgroupBarriersYield,
  kStaleIndexes,

  // Values.
  kLostLoopValues,
  kLostLaps,
  kSharedCounters,
  kWideCompares,
  kWideShifts,
  kSignExtensions,

  // Groups.
  kSubgroupCount,
  kSubgroupRows,
  kStrayShuffles,
  kEmptyBarriers,

  // Floats.
  kFoldedZeros,
  kFoldedHalves,
  kUnfusedFma,
  kWrongRounding,
  kInexactDivision,
  kFlushedSubnormals,

  // Speed.
  kScatteredLoads,

  // Compile time.
  kInlinedCalls,
  kPairedUses,
  kZeroedArrays,
  kLaneLoops,
  kBranchingGathers,
};

}  // namespace clprintf2vk
