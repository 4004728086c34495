#pragma once

#include "translator/ir/builder.h"

// The one reader and writer of Op::kUnset's `immediate`.

namespace clprintf2vk::ir {

/// Where a value that was never set comes from.
struct UnsetSource {
  const Variable* variable = nullptr;  ///< Null if the module only says OpUndef.
  uint32_t offset = 0;
  bool is_lane = false;  ///< It may be a part of a vector.
};

inline Value Unset(Builder& b, unsigned bits, const UnsetSource& source) {
  const uint64_t number = source.variable != nullptr ? source.variable->id + 1 : 0;
  return b.function().Leaf(Op::kUnset, bits,
                           uint64_t{source.offset} << 32 | number << 1 | (source.is_lane ? 1 : 0));
}

inline UnsetSource SourceOf(const Module& module, const Inst* unset) {
  const uint32_t number = static_cast<uint32_t>(unset->immediate) >> 1;
  return {number != 0 ? &module.variable(number - 1) : nullptr,
          static_cast<uint32_t>(unset->immediate >> 32), (unset->immediate & 1) != 0};
}

}  // namespace clprintf2vk::ir
