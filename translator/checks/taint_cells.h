#pragma once

#include <unordered_map>
#include <vector>

#include "translator/checks/doubts.h"
#include "translator/checks/places.h"
#include "translator/checks/taint.h"

namespace clprintf2vk::checks {

/// Keeps the taints of what lies in local and private memory.
///
/// Each granule of a variable has a cell: an origin, and a mask if its bits can be undefined apart.
/// Both are inverted, so that zeros stand for bytes that nothing has written. No two accesses share
/// a cell unless they share its bytes, so cells need no atomics. Those of local memory lie in
/// global memory, which leaves the device's local memory to the kernel.
class TaintCells {
 public:
  TaintCells(ir::Function& function, Kernel& kernel, const ir::PointsTo& points_to,
             const Doubts& doubts, Places& places);

  /// The taint of what `access` is about to read.
  Taint Read(ir::Builder& builder, const Taints& taints, const ir::Inst* access);
  void Write(ir::Builder& builder, const Taints& taints, const ir::Inst* access,
             const Taint& taint);

  /// Turns each kDeclare into the clearing of its variable's cells.
  void LowerDeclarations();

 private:
  /// The cells of a class of variables.
  struct Area {
    ir::Value start = nullptr;  ///< Null if the class needs none.
    ir::Space space = ir::Space::kPrivate;
    uint32_t granule = 0;
    bool has_masks = false;

    uint32_t cell_bytes() const { return has_masks ? 8 : 4; }
    ir::Access access() const {
      return {.space = space, .align = cell_bytes(), .is_unchecked = true};
    }
  };

  /// The cells of one variable, and after them some that stray accesses use. All in 32 bits.
  struct Region {
    ir::PointsTo::Class group = 0;
    ir::Value size = nullptr;   ///< The variable's, rounded up.
    ir::Value start = nullptr;  ///< In bytes from the start of the area.
    ir::Value end = nullptr;
  };

  /// Where an access falls in a class.
  struct Hit {
    ir::Value cell = nullptr;
    ir::Value is_inside = nullptr;
    ir::Value origin = nullptr;  ///< For bytes that nothing has written.
  };

  ir::Value LayOut(ir::Builder& builder, ir::PointsTo::Class group);
  ir::Value ReserveLocalCells(ir::Builder& builder, ir::PointsTo::Class group);
  Hit Locate(ir::Builder& builder, ir::PointsTo::Class group, const ir::Inst* access);
  uint32_t OriginOfRead(const ir::Variable& variable, const ir::Inst* access);
  void Declare(ir::Builder& builder, const ir::Variable* variable);

  ir::Function& function_;
  Kernel& kernel_;
  const ir::PointsTo& points_to_;
  const Doubts& doubts_;
  Places& places_;
  std::vector<Area> areas_;  ///< By class.
  std::unordered_map<const ir::Variable*, Region> regions_;
};

/// Such as "private variable 'sum'".
std::string DescribeVariable(const Kernel& kernel, const ir::Variable& variable);

}  // namespace clprintf2vk::checks
