#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clprintf2vk/run.h"

namespace clprintf2vk {

using Extent = std::array<uint64_t, 3>;

/// A Launch in three dimensions, with its group size settled.
struct Range {
  uint32_t dimensions = 1;
  Extent global{};
  Extent local{};
  Extent offset{};

  /// Partial groups included.
  uint64_t Groups(size_t dimension) const { return (global[dimension] - 1) / local[dimension] + 1; }
};

/// The product of the sizes, or the largest number if that overflows.
uint64_t Volume(const Extent& extent);

/// Such as "8,4,1".
std::string ToText(const Extent& extent);

/// Checks a launch against the kernel and picks any group size that is missing, in the same way for
/// every device. A shader's range grows to whole groups, with a warning.
Range ResolveRange(const Kernel& kernel, const Launch& launch, const RunOptions& options);

/// One vkCmdDispatch.
struct GroupBlock {
  Extent local{};  ///< The size of each of its groups.
  Extent first{};  ///< The id of its first group.
  Extent count{};
};

/// Covers a range with blocks of equal groups, none with more than `max_count` in any dimension.
std::vector<GroupBlock> SplitRange(const Range& range, const Extent& max_count);

}  // namespace clprintf2vk
