#pragma once

#include <vector>

#include "translator/ir/points_to.h"

namespace clprintf2vk::checks {

/// How much of a value can be undefined.
enum class Doubt : uint8_t {
  kNone,
  kWhole,  ///< All of it or nothing.
  kBits,   ///< Any of its bits.
};

/// Finds the values and variables that can ever be undefined. Only those need a taint.
///
/// Doubt starts at kUnset, kDeclare, local memory, a kLaneIndex and a divisor that may be zero.
class Doubts {
 public:
  /// What is known of a class of variables.
  struct Memory {
    Doubt doubt = Doubt::kNone;  ///< Of what an access reads.
    uint32_t unit = 0;           ///< The size of every access, if they agree and are aligned to it.
    bool is_mixed = false;       ///< They do not.
    ir::Values readers;
  };

  Doubts(const ir::Function& function, const ir::PointsTo& points_to);

  Doubt Of(ir::Value value) const { return values_[value->id]; }
  const Memory& OfClass(ir::PointsTo::Class group) const { return classes_[group]; }
  /// The classes that an access may reach. None, unless the module tracks unset values.
  std::vector<ir::PointsTo::Class> ClassesOf(const ir::Inst* access) const;

 private:
  void Survey(ir::Inst* inst);
  Doubt Compute(const ir::Inst* inst) const;
  void Update(const ir::Inst* inst);
  void Raise(ir::PointsTo::Class group, Doubt doubt);

  const ir::Module& module_;
  const ir::PointsTo& points_to_;
  std::vector<Doubt> values_;
  std::vector<Memory> classes_;
  std::vector<ir::Values> users_;
  ir::Values work_;
};

/// The alignment of an access within its variable, up to 8.
uint32_t AlignOf(const ir::Inst* access);

/// Whether it is a division that the checks must watch.
bool MayDivideByZero(const ir::Module& module, const ir::Inst* inst);

/// The value that an access puts into memory as it is, or null.
ir::Value StoredValue(const ir::Inst* access);

/// The value that an operation among work-items hands on as it is, or null.
ir::Value HandedValue(const ir::Inst* inst);

/// The value that an operation among work-items reduces or scans, or null.
ir::Value CombinedValue(const ir::Inst* inst);

}  // namespace clprintf2vk::checks
