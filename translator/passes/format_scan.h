#pragma once

#include <span>
#include <vector>

#include "translator/ir/builder.h"

namespace clprintf2vk {

/// The code that reads a format on the device, to learn how much text each pointer operand leads
/// to. It matches conversions with operands as PlanCall does, so one that is malformed takes none.
class FormatScan {
 public:
  /// A limit that no copy reaches.
  static constexpr uint32_t kNoLimit = 0xFFFFFFFF;

  struct Operand {
    bool is_pointer = false;
    ir::Value as_precision = nullptr;  ///< The 32-bit limit that it sets if a `.*` takes it.
  };

  FormatScan(ir::Builder& builder, std::span<const Operand> operands);

  /// The state before the first character.
  ir::Values Start() const;
  /// Steps `state` past one character, which is a 32-bit value. Emits no control flow.
  void Read(ir::Values& state, ir::Value c) const;
  /// For each pointer in turn, the most bytes that the format prints from it: 0 unless it is a
  /// `%s`.
  static std::span<const ir::Value> Limits(const ir::Values& state);

 private:
  ir::Builder& b_;
  std::vector<uint32_t> pointers_;  ///< Their places among the operands.
  ir::Values precisions_;
};

}  // namespace clprintf2vk
