#pragma once

#include <utility>

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

/// A pointer as another, and the constant that was added to that.
inline std::pair<Value, uint64_t> SplitOffset(Value pointer) {
  if (pointer->op != Op::kPtrAdd || !pointer->operands[1]->is_constant()) return {pointer, 0};
  return {pointer->operands[0], pointer->operands[1]->immediate};
}

}  // namespace clprintf2vk::ir
