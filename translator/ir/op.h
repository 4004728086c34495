#pragma once

#include <cstdint>

namespace clprintf2vk::ir {

/// Values are untyped scalars of 1 to 64 bits. The operation decides whether they are integers,
/// floats or addresses, so a cast is no instruction and a double that is only moved needs no
/// Float64.
enum class Op : uint8_t {
  // Leaves belong to no block.
  kConstant,       ///< `immediate` is the value.
  kAddress,        ///< Of `variable`.
  kParameter,      ///< `immediate` is its index.
  kSpecConstant,   ///< `immediate` is its specialization id.
  kArgumentWord,   ///< `immediate` is a byte offset into the argument block.
  kLaunchField,    ///< One word of a launch field; see launch.h.
  kPushConstant,   ///< One word; `immediate` is its byte offset.
  kDeviceBuiltin,  ///< `immediate` is a Vulkan built-in and, above bit 32, its component.

  kPhi,  ///< One operand for each of the block's predecessors, in their order.

  kAdd,
  kSub,
  kMul,
  kUDiv,
  kSDiv,
  kURem,
  kSRem,
  kAnd,
  kOr,
  kXor,
  kShl,
  kLShr,
  kAShr,
  kPtrAdd,  ///< Like kAdd, but the sum points into the first operand's object.
  kEq,
  kNe,
  kULt,
  kULe,
  kSLt,
  kSLe,
  kSelect,
  kZExt,
  kSExt,
  kExtract,   ///< The bits from `immediate` upwards.
  kConcat,    ///< The first operand in the low bits and the second above it.
  kPopCount,  ///< 32 bits only, like the next two.
  kFindMsb,   ///< -1 for zero.
  kBitReverse,

  kFAdd,
  kFSub,
  kFMul,
  kFDiv,
  kFEq,
  kFLt,
  kFLe,
  kFMath,     ///< `immediate` is a GLSL.std.450 instruction on floats.
  kFConvert,  ///< `immediate` is a Rounding, as for the next two.
  kSToF,
  kUToF,
  kFToS,  ///< Toward zero.
  kFToU,

  // Once memory is placed, an access either is global or has a `variable`, and then its first
  // operand is an element index.
  kLoad,    ///< Address. If `immediate` is not zero, it loads that many values in a row.
  kStore,   ///< Address, value; or several values, to store in a row.
  kAtomic,  ///< Address, then the operands of the SPIR-V atomic in `immediate`. Always relaxed.
  kCopy,    ///< Target, source, size. `immediate` is the source's Space.

  kBarrier,   ///< Execution scope, memory scope, semantics.
  kFence,     ///< The ordering bits of SPIR-V's memory semantics; none means no fence.
  kSubgroup,  ///< `immediate` is a SubgroupOperation.

  kCall,    ///< Of `callee`; the value is its first result.
  kResult,  ///< Result number `immediate` of the call or load that is its operand.

  kPrintf,  ///< Format, then the operands' scalars. `immediate` indexes Module::print_calls.
  kMarker,  ///< `immediate` is a Marker. A record has no status operand: that is its value.

  // Temporaries of a pass that calls BuildSsa. `immediate` is the slot.
  kSlotRead,
  kSlotWrite,

  kBranch,
  kCondBranch,  ///< To the first successor if the operand is true.
  kSwitch,      ///< By Block::cases, and otherwise to the first successor.
  kReturn,
  kUnreachable,
};

const char* Name(Op op);

constexpr bool IsLeaf(Op op) { return op < Op::kPhi; }
constexpr bool IsTerminator(Op op) { return op >= Op::kBranch; }
constexpr bool IsArithmetic(Op op) { return op >= Op::kAdd && op <= Op::kFToU; }
constexpr bool IsIntegerBinary(Op op) { return op >= Op::kAdd && op <= Op::kPtrAdd; }
constexpr bool IsIntegerCompare(Op op) { return op >= Op::kEq && op <= Op::kSLe; }
constexpr bool IsFloatCompare(Op op) { return op >= Op::kFEq && op <= Op::kFLe; }
constexpr bool IsAccess(Op op) { return op >= Op::kLoad && op <= Op::kAtomic; }

constexpr bool ReadsFloats(Op op) {
  return (op >= Op::kFAdd && op <= Op::kFConvert) || op == Op::kFToS || op == Op::kFToU;
}
constexpr bool MakesFloat(Op op) {
  return op >= Op::kFAdd && op <= Op::kUToF && !IsFloatCompare(op);
}

/// In the order of SPIR-V's FPRoundingMode, which the device library shares.
enum class Rounding : uint32_t { kNearestEven, kTowardZero, kUp, kDown };

enum class Space : uint8_t { kGlobal, kLocal, kPrivate, kGeneric };

}  // namespace clprintf2vk::ir
