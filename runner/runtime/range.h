#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clprintf2vk/launch.h"
#include "runner/runtime/translated_module.h"

namespace clprintf2vk::runtime {

using Extent = std::array<uint64_t, 3>;

/// A Launch in three dimensions, with its group size settled.
struct Range {
  uint32_t dimensions = 1;
  Extent global{};
  Extent local{};
  Extent offset{};

  /// The number of work-items, modulo 2^32 as the device counts them.
  uint32_t WrappedItems() const { return global[0] * global[1] * global[2]; }
  /// Partial groups included.
  uint64_t Groups(size_t dimension) const { return (global[dimension] - 1) / local[dimension] + 1; }
};

/// The product of the sizes, or the largest number if that overflows.
uint64_t Volume(const Extent& extent);

/// Such as "8,4,1".
std::string ToText(const Extent& extent);

/// Checks a launch against the kernel and picks any group size that is missing, in the same way for
/// every device. A shader's range grows to whole groups, with a warning.
Range ResolveRange(const Kernel& kernel, const Launch& launch, const SpecValues& spec_values,
                   const WarningCallback& on_warning);

/// One vkCmdDispatch.
struct GroupBlock {
  Extent local{};  ///< The size of each of its groups.
  Extent first{};  ///< The id of its first group.
  Extent count{};
};

/// Covers a range with blocks of equal groups, none with more than `max_count` in any dimension.
std::vector<GroupBlock> SplitRange(const Range& range, const Extent& max_count);

}  // namespace clprintf2vk::runtime
