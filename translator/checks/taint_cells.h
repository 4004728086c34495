#pragma once

#include <unordered_map>
#include <vector>

#include "translator/checks/doubts.h"
#include "translator/checks/places.h"
#include "translator/checks/taint.h"

namespace clprintf2vk::checks {

/// Keeps the taints of what lies in local and private memory.
///
/// Where all accesses are alike and no value is undefined in part, each element has an origin.
/// Otherwise each byte has a mask, and each word an origin that counts only where a mask is set.
/// Both are inverted, so that zeros stand for bytes that nothing has written. The cells of local
/// memory lie in global memory, which leaves the device's local memory to the kernel.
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
  /// Comes last.
  void FillTables();

 private:
  /// The cells of a class of variables.
  struct Area {
    ir::Value start = nullptr;  ///< Null if the class needs none.
    ir::Space space = ir::Space::kPrivate;
    uint32_t unit = 0;  ///< The bytes that share an origin.
    bool has_masks = false;
    bool has_vectors = false;
    /// Where a class is too large to compare a pointer with each member: a row for each variable.
    ir::Variable* table = nullptr;

    ir::Access access(uint32_t align = 4) const {
      return {.space = space, .align = align, .is_unchecked = true};
    }
  };

  /// The cells of one variable, with some spare ones for stray accesses: any masks, then the
  /// origins. All in 32 bits.
  struct Region {
    ir::PointsTo::Class group = 0;
    ir::Value size = nullptr;   ///< The variable's, rounded up.
    ir::Value start = nullptr;  ///< In bytes from the start of the area.
    ir::Value end = nullptr;
  };

  /// Where an access falls in a class.
  struct Hit {
    ir::Value masks = nullptr;
    ir::Value origins = nullptr;
    ir::Value offset = nullptr;  ///< In the variable; `spare` if it is outside.
    ir::Value spare = nullptr;
    ir::Value is_inside = nullptr;
    ir::Value origin = nullptr;  ///< For bytes that nothing has written, less their offset.
  };

  /// The variable that a pointer is in, and its Region. The offset is too large if there is none.
  struct Member {
    ir::Value offset = nullptr;
    ir::Value size = nullptr;
    ir::Value start = nullptr;
    ir::Value origin = nullptr;
  };

  ir::Value LayOut(ir::Builder& builder, ir::PointsTo::Class group);
  ir::Value ReserveLocalCells(ir::Builder& builder, ir::PointsTo::Class group);
  Member FindMember(ir::Builder& builder, ir::PointsTo::Class group, const ir::Inst* access);
  Member CompareMembers(ir::Builder& builder, ir::PointsTo::Class group, const ir::Inst* access);
  Member LookUpMember(ir::Builder& builder, ir::PointsTo::Class group, const ir::Inst* access);
  Hit Locate(ir::Builder& builder, ir::PointsTo::Class group, const ir::Inst* access);
  static ir::Value OriginCell(ir::Builder& builder, const Area& area, const Hit& hit,
                              ir::Value offset);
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
