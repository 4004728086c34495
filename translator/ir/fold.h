#pragma once

#include <optional>

#include "translator/ir/builder.h"

namespace clprintf2vk::ir {

/// A simpler value for the instruction that `model` and `operands` describe, or null. It may emit
/// instructions, but no blocks. Float arithmetic is never folded: the device's result stands.
Value Fold(Builder& builder, const Inst& model, std::span<const Value> operands);

/// A pointer to a known place in a known variable.
struct StaticAddress {
  Variable* variable = nullptr;
  uint64_t offset = 0;

  bool Holds(uint64_t size) const {
    return offset <= variable->size && size <= variable->size - offset;
  }
};
std::optional<StaticAddress> AsStaticAddress(Value pointer);

/// Whether a check will find that `access` is misaligned, so that it must not be optimized away.
bool MustReportAlignment(const Module& module, const Inst& access, StaticAddress address);

/// The pointer that `pointer` was reached from by offsets alone, or one far back on the way.
Value RootOf(Value pointer);

/// What a load reads from a variable's initializer, or null if that is out of bounds or part of a
/// pointer.
Value ReadInitializer(Builder& builder, StaticAddress address, unsigned bits);

/// Writes a constant or a pointer to a global variable into an initializer. Returns false, having
/// done nothing, for any other value.
bool WriteInitializer(StaticAddress address, Value value);

}  // namespace clprintf2vk::ir
