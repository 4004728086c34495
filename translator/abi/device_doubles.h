#pragma once

#include "translator/abi/quirk.h"

namespace clprintf2vk {

/// The value of LaunchConstant::Kind::kDeviceDoubles.
inline uint32_t DoubleFlagsOf(const Target& target) {
  const bool keeps_subnormals =
      !target.Has(Quirk::kFlushedSubnormals) || target.limits.preserves_subnormals.contains(64);
  return (target.Has(Quirk::kInexactDivision) ? 0 : LaunchConstant::kDividesExactly) |
         (keeps_subnormals ? LaunchConstant::kKeepsSubnormals : 0);
}

}  // namespace clprintf2vk
