#pragma once

#include "clprintf2vk/target.h"
#include "translator/abi/quirk.h"
#include "translator/ir/builder.h"

namespace clprintf2vk::ir {

/// The `immediate` of kHalf. Each rounds to nearest, once.
enum class HalfOperation : uint8_t { kAdd, kSub, kMul, kFma, kToFloat, kFromFloat };

/// Whether the device promises that its own half arithmetic and conversions are IEEE 754's.
inline bool HasExactHalf(const Target& target) {
  const Target::Limits& limits = target.limits;
  return !target.is_portable && target.HasFeature("shaderFloat16") &&
         limits.preserves_subnormals.contains(16) && limits.rounds_to_nearest.contains(16) &&
         limits.preserves_signed_zero_inf_nan.contains(16);
}

inline bool HasExactHalfFma(const Target& target) {
  return HasExactHalf(target) && !target.Has(Quirk::kUnfusedFma);
}

inline Value EmitHalf(Builder& builder, HalfOperation operation,
                      std::initializer_list<Value> operands) {
  return builder.Emit(Op::kHalf, operation == HalfOperation::kToFloat ? 32 : 16, operands,
                      static_cast<uint64_t>(operation));
}

}  // namespace clprintf2vk::ir
