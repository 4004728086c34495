#pragma once

#include <array>
#include <optional>
#include <vector>

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

/// Which memory each pointer may reach.
///
/// Local and private variables fall into classes: two share a class if one value may point to
/// either. The analysis follows integers as it does pointers. A value that was loaded may point to
/// global memory or to any variable whose address was stored. Valid for the instructions that the
/// function had when it was made.
class PointsTo {
 public:
  /// Dense, below class_count().
  using Class = uint32_t;

  struct Targets {
    bool global = false;
    std::optional<Class> local;
    std::optional<Class> own;  ///< In private memory.
  };

  /// kAccesses knows only the operands of accesses. Variables then stay in separate classes
  /// although one value, such as the place of a fault, may hold the address of either.
  enum class Scope { kAllValues, kAccesses };

  explicit PointsTo(const Function& function, Scope scope = Scope::kAllValues);

  /// Never empty: a pointer of unknown origin counts as global. `promised` is its type's space.
  Targets Of(Value pointer, Space promised) const;

  size_t class_count() const { return members_.size(); }
  /// Empty for a class that was merged into another.
  const std::vector<Variable*>& Members(Class group) const { return members_[group]; }
  bool Escapes(Class group) const { return escapes_[group]; }

 private:
  static constexpr Class kNone = ~Class{0};
  enum Flag : uint8_t { kLoaded = 1, kFromHost = 2, kProgramScope = 4 };

  struct Origin {
    std::array<Class, 2> classes{kNone, kNone};  ///< Local, then private.
    uint8_t flags = 0;
  };

  Class Find(Class group) const;
  /// Returns whether `into` had no class before.
  bool Unite(Class& into, Class other);
  void PropagateAll(const Function& function, Scope scope);
  /// Returns whether the origin changed.
  bool Propagate(const Inst* inst);
  void UniteLoadedWithEscaped(const Function& function);

  std::vector<Origin> origins_;
  mutable std::vector<Class> parents_;
  std::vector<std::vector<Variable*>> members_;
  std::vector<bool> escapes_;
  std::array<Class, 2> escaped_{kNone, kNone};
};

}  // namespace clprintf2vk::ir
