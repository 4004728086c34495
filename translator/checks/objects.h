#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/points_to.h"

namespace clprintf2vk::checks {

/// In 64 bits, with any part that the launch decides.
ir::Value SizeOf(ir::Builder& builder, const ir::Variable* variable);

/// A pointer that may reach more variables looks its own up, and is not compared with each.
inline constexpr size_t kMaxComparedVariables = 32;

/// For the local or private variable that `pointer` is in. `table` has a row for each of them.
ir::Value RowOfVariable(ir::Builder& builder, ir::Variable* table, uint64_t row_bytes,
                        ir::Value pointer);

/// Where the pointer lies in the argument block, if it comes straight from there.
std::optional<uint32_t> ArgumentOffsetOf(ir::Value pointer);

/// Which object a pointer is in, as pointer.h lays out.
///
/// A pointer belongs to the object of its base: the value that it was reached from by offsets
/// alone. That knows the object of a far stray, and keeps lookups out of loops.
class Objects {
 public:
  /// Lists the function's local and private variables in `kernel`.
  Objects(ir::Function& function, Kernel& kernel);

  ir::Value BaseOf(ir::Value pointer) const;
  const ir::PointsTo& points_to() const { return points_to_; }

  /// The alignment that the start of each object has which `pointer` may be in.
  uint32_t PlacedAlign(ir::Value pointer, ir::Space promised) const;

  /// Bytes that the function reads or writes, from the address of `access` on.
  struct Span {
    const ir::Inst* access = nullptr;
    uint32_t size = 0;
  };
  /// Emits what Locate needs for these spans, each part as early as it can be.
  void Prepare(std::span<const Span> spans);

  struct Location {
    ir::Value is_inside = nullptr;
    ir::Value address = nullptr;  ///< What the device knows the bytes as, if they are inside.
    ir::Space space = ir::Space::kGeneric;  ///< Generic if that is not known.
    /// Where as many bytes of that space can always be read, or null.
    ir::Value stand_in = nullptr;
  };
  Location Locate(ir::Builder& builder, const Span& span);

  /// PlaceMemory numbers and offsets variables in its own way, so a report renames the pointer.
  ir::Value ForTheHost(ir::Builder& builder, ir::Value pointer) const;
  uint64_t HostPointerTo(const ir::Variable* variable) const { return host_pointers_.at(variable); }

  /// The most bytes for which global memory has a stand-in.
  static constexpr uint32_t kStandInBytes = 16;

 private:
  /// A global object's entry in the host's table.
  struct Entry {
    ir::Value start = nullptr;  ///< As the kernel's pointers have it.
    ir::Value address = nullptr;
    ir::Value is_known = nullptr;
    /// For each size of span, the first offset at which it does not fit.
    std::map<uint32_t, ir::Value> limits;
  };

  void FindBases();
  bool IsValidPointer(ir::Value base) const;
  void LookUp(ir::Builder& builder, ir::Value base, Entry& entry) const;
  void FillVariableTable(ir::Builder& builder);
  ir::Value IsInClass(ir::Builder& builder, ir::PointsTo::Class group, ir::Value pointer,
                      uint32_t size) const;

  ir::Function& function_;
  const Kernel& kernel_;
  ir::PointsTo points_to_;
  ir::Values bases_;
  std::vector<ir::Variable*> variables_;
  std::unordered_map<const ir::Variable*, uint64_t> host_pointers_;
  std::unordered_map<const ir::Inst*, Entry> entries_;  ///< By base.
  /// The address and size of each variable, for pointers that may reach too many to compare.
  ir::Variable* variable_table_ = nullptr;
};

}  // namespace clprintf2vk::checks
