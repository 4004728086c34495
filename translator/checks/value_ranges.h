#pragma once

#include <vector>

#include "translator/ir/loop_facts.h"

namespace clprintf2vk::checks {

/// Bounds on integers that follow from their arithmetic and from short loops, and never from a
/// branch that a stopped work-item might pass. Valid for the instructions that the function had.
class ValueRanges {
 public:
  explicit ValueRanges(const ir::Function& function);

  ir::Range Of(ir::Value value) const;
  /// How far `pointer` is from `base`.
  ir::Range OfOffset(ir::Value pointer, ir::Value base) const;

 private:
  ir::Range Compute(const ir::Inst* inst) const;

  std::vector<std::optional<ir::Range>> ranges_;
};

}  // namespace clprintf2vk::checks
