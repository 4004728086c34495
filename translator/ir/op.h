#pragma once

#include <array>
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
  kSubgroupItems,  ///< How many work-items the subgroup has, active or not.
  kUnset,          ///< A value that nothing has set; see unset.h.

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
  // The casts of a 32-bit module; see address_map.h.
  kToAddress,  ///< A pointer's 32 bits.
  kToPointer,  ///< The reverse. `immediate` is the Space that the pointer's type promises.
  kLaneIndex,  ///< Its operand, which is about to pick one of `immediate` lanes of a vector.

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
  kHalf,  ///< The device's own arithmetic on halves. `immediate` is a HalfOperation; see half.h.

  // Once memory is placed, an access either is global or has a `variable`, and then its first
  // operand is an element index.
  kLoad,   ///< Address. If `immediate` is not zero, it loads that many values in a row.
  kStore,  ///< Address, value; or several values, to store in a row.
  /// Address, then the value operands of the SPIR-V atomic in `immediate`. Until LowerOrderings
  /// makes it relaxed, its scope and semantics follow.
  kAtomic,
  kCopy,     ///< Target, source, size. `immediate` is the source's Space.
  kDeclare,  ///< From here the private variable at this kAddress is unset.

  // See image_access.h. The first operand of a read, a write or a query is the image.
  kImageRead,     ///< Its value only stands for the texel, of which kImageChannel takes the parts.
  kImageChannel,  ///< Channel number `immediate` of the read that is its operand.
  kImageWrite,
  kImageQuery,

  kBarrier,     ///< Execution scope, memory scope, semantics.
  kFence,       ///< The ordering bits of SPIR-V's memory semantics (none means no fence), scope.
  kSubgroup,    ///< `immediate` is a SubgroupOperation.
  kCollective,  ///< Likewise, across the work-group. It orders none of the kernel's memory.
  /// `immediate` is a WarpOperation; see warp.h. It orders memory among the lanes that meet.
  kWarp,

  kCall,    ///< Of `callee`; the value is its first result.
  kResult,  ///< Result number `immediate` of the call or load that is its operand.

  kPrintf,  ///< Format, then the operands' scalars. `immediate` indexes Module::print_calls.
  kMarker,  ///< `immediate` is a Marker. A record has no status operand: that is its value.

  /// Stops the work-item unless the first operand holds. The others, and the place in `immediate`,
  /// are those of Stopping::RequireAt.
  kRequire,

  // Temporaries of a pass that calls BuildSsa. `immediate` is the slot.
  kSlotRead,
  kSlotWrite,

  kBranch,
  kCondBranch,  ///< To the first successor if the operand is true.
  kSwitch,      ///< By Block::cases, and otherwise to the first successor.
  kReturn,
  kUnreachable,  ///< `immediate` is a Trap::Kind. An assertion has its text, file and line.
};

namespace op_table {

enum Property : uint32_t {
  kLeaf = 1 << 0,
  kTerminator = 1 << 1,
  kEffect = 1 << 2,      ///< It stays where it is, even if nothing uses its value.
  kArithmetic = 1 << 3,  ///< Its value depends on its operands alone.
  kAccess = 1 << 4,      ///< Its first operand is the address of one load, store or atomic.
  kMovesBits = 1 << 5,   ///< Its value may point where an operand points.
  kReadsFloats = 1 << 6,
  kMakesFloat = 1 << 7,
  kCommutative = 1 << 8,
  kBitwise = 1 << 9,
  kShift = 1 << 10,
  kDivision = 1 << 11,

  kIntegerBinary = 1 << 12 | kArithmetic | kMovesBits,
  kIntegerCompare = 1 << 13 | kArithmetic,
  kFloatCompare = 1 << 14 | kArithmetic | kReadsFloats,
  /// Floats of one width in, and one of that width out.
  kFloatOperation = 1 << 15 | kArithmetic | kReadsFloats | kMakesFloat,
};

struct Row {
  const char* name = nullptr;
  uint32_t properties = 0;
};

/// A switch with no default, so that an op without a row does not compile.
constexpr Row RowOf(Op op) {
  switch (op) {
    case Op::kConstant: return {"constant", kLeaf};
    case Op::kAddress: return {"address", kLeaf};
    case Op::kParameter: return {"parameter", kLeaf};
    case Op::kSpecConstant: return {"spec_constant", kLeaf};
    case Op::kArgumentWord: return {"argument_word", kLeaf};
    case Op::kLaunchField: return {"launch_field", kLeaf};
    case Op::kPushConstant: return {"push_constant", kLeaf};
    case Op::kDeviceBuiltin: return {"device_builtin", kLeaf};
    case Op::kSubgroupItems: return {"subgroup_items", kLeaf};
    case Op::kUnset: return {"unset", kLeaf};
    case Op::kPhi: return {"phi", kMovesBits};
    case Op::kAdd: return {"add", kIntegerBinary | kCommutative};
    case Op::kSub: return {"sub", kIntegerBinary};
    case Op::kMul: return {"mul", kIntegerBinary | kCommutative};
    case Op::kUDiv: return {"udiv", kIntegerBinary | kDivision};
    case Op::kSDiv: return {"sdiv", kIntegerBinary | kDivision};
    case Op::kURem: return {"urem", kIntegerBinary | kDivision};
    case Op::kSRem: return {"srem", kIntegerBinary | kDivision};
    case Op::kAnd: return {"and", kIntegerBinary | kCommutative | kBitwise};
    case Op::kOr: return {"or", kIntegerBinary | kCommutative | kBitwise};
    case Op::kXor: return {"xor", kIntegerBinary | kCommutative | kBitwise};
    case Op::kShl: return {"shl", kIntegerBinary | kShift};
    case Op::kLShr: return {"lshr", kIntegerBinary | kShift};
    case Op::kAShr: return {"ashr", kIntegerBinary | kShift};
    case Op::kPtrAdd: return {"ptr_add", kIntegerBinary};
    case Op::kEq: return {"eq", kIntegerCompare | kCommutative};
    case Op::kNe: return {"ne", kIntegerCompare | kCommutative};
    case Op::kULt: return {"ult", kIntegerCompare};
    case Op::kULe: return {"ule", kIntegerCompare};
    case Op::kSLt: return {"slt", kIntegerCompare};
    case Op::kSLe: return {"sle", kIntegerCompare};
    case Op::kSelect: return {"select", kArithmetic};
    case Op::kZExt: return {"zext", kArithmetic | kMovesBits};
    case Op::kSExt: return {"sext", kArithmetic | kMovesBits};
    case Op::kExtract: return {"extract", kArithmetic | kMovesBits};
    case Op::kConcat: return {"concat", kArithmetic | kMovesBits};
    case Op::kPopCount: return {"pop_count", kArithmetic};
    case Op::kFindMsb: return {"find_msb", kArithmetic};
    case Op::kBitReverse: return {"bit_reverse", kArithmetic};
    case Op::kToAddress: return {"to_address", kArithmetic | kMovesBits};
    case Op::kToPointer: return {"to_pointer", kArithmetic | kMovesBits};
    case Op::kLaneIndex: return {"lane_index", kArithmetic};
    case Op::kFAdd: return {"fadd", kFloatOperation};
    case Op::kFSub: return {"fsub", kFloatOperation};
    case Op::kFMul: return {"fmul", kFloatOperation};
    case Op::kFDiv: return {"fdiv", kFloatOperation};
    case Op::kFEq: return {"feq", kFloatCompare};
    case Op::kFLt: return {"flt", kFloatCompare};
    case Op::kFLe: return {"fle", kFloatCompare};
    case Op::kFMath: return {"fmath", kFloatOperation};
    case Op::kFConvert: return {"fconvert", kArithmetic | kReadsFloats | kMakesFloat};
    case Op::kSToF: return {"stof", kArithmetic | kMakesFloat};
    case Op::kUToF: return {"utof", kArithmetic | kMakesFloat};
    case Op::kFToS: return {"ftos", kArithmetic | kReadsFloats};
    case Op::kFToU: return {"ftou", kArithmetic | kReadsFloats};
    case Op::kHalf: return {"half", kArithmetic};
    case Op::kLoad: return {"load", kAccess};
    case Op::kStore: return {"store", kAccess | kEffect};
    case Op::kAtomic: return {"atomic", kAccess | kEffect};
    case Op::kCopy: return {"copy", kEffect};
    case Op::kDeclare: return {"declare", kEffect};
    case Op::kImageRead: return {"image_read", 0};
    case Op::kImageChannel: return {"image_channel", 0};
    case Op::kImageWrite: return {"image_write", kEffect};
    case Op::kImageQuery: return {"image_query", 0};
    case Op::kBarrier: return {"barrier", kEffect};
    case Op::kFence: return {"fence", kEffect};
    case Op::kSubgroup: return {"subgroup", kEffect | kMovesBits};
    case Op::kCollective: return {"collective", kEffect | kMovesBits};
    case Op::kWarp: return {"warp", kEffect | kMovesBits};
    case Op::kCall: return {"call", kEffect};
    case Op::kResult: return {"result", 0};
    case Op::kPrintf: return {"printf", kEffect};
    case Op::kMarker: return {"marker", kEffect};
    case Op::kRequire: return {"require", kEffect};
    case Op::kSlotRead: return {"slot_read", 0};
    case Op::kSlotWrite: return {"slot_write", kEffect};
    case Op::kBranch: return {"branch", kEffect | kTerminator};
    case Op::kCondBranch: return {"cond_branch", kEffect | kTerminator};
    case Op::kSwitch: return {"switch", kEffect | kTerminator};
    case Op::kReturn: return {"return", kEffect | kTerminator};
    case Op::kUnreachable: return {"unreachable", kEffect | kTerminator};
  }
  return {};
}

inline constexpr std::array<uint32_t, 256> kProperties = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t i = 0; i < table.size(); ++i) table[i] = RowOf(static_cast<Op>(i)).properties;
  return table;
}();

constexpr bool Has(Op op, Property property) {
  return (kProperties[static_cast<uint8_t>(op)] & property) == property;
}

}  // namespace op_table

constexpr const char* Name(Op op) { return op_table::RowOf(op).name; }

constexpr bool IsLeaf(Op op) { return op_table::Has(op, op_table::kLeaf); }
constexpr bool IsTerminator(Op op) { return op_table::Has(op, op_table::kTerminator); }
constexpr bool IsArithmetic(Op op) { return op_table::Has(op, op_table::kArithmetic); }
constexpr bool IsAccess(Op op) { return op_table::Has(op, op_table::kAccess); }
constexpr bool IsCommutative(Op op) { return op_table::Has(op, op_table::kCommutative); }
constexpr bool IsBitwise(Op op) { return op_table::Has(op, op_table::kBitwise); }
constexpr bool IsShift(Op op) { return op_table::Has(op, op_table::kShift); }
constexpr bool IsDivision(Op op) { return op_table::Has(op, op_table::kDivision); }
constexpr bool IsIntegerBinary(Op op) { return op_table::Has(op, op_table::kIntegerBinary); }
constexpr bool IsIntegerCompare(Op op) { return op_table::Has(op, op_table::kIntegerCompare); }
constexpr bool IsFloatCompare(Op op) { return op_table::Has(op, op_table::kFloatCompare); }
constexpr bool IsFloatOperation(Op op) { return op_table::Has(op, op_table::kFloatOperation); }
constexpr bool HasEffect(Op op) { return op_table::Has(op, op_table::kEffect); }
constexpr bool MovesBits(Op op) { return op_table::Has(op, op_table::kMovesBits); }
constexpr bool ReadsFloats(Op op) { return op_table::Has(op, op_table::kReadsFloats); }
constexpr bool MakesFloat(Op op) { return op_table::Has(op, op_table::kMakesFloat); }

/// In the order of SPIR-V's FPRoundingMode, which the device library shares.
enum class Rounding : uint32_t { kNearestEven, kTowardZero, kUp, kDown };

enum class Space : uint8_t { kGlobal, kLocal, kPrivate, kGeneric };

/// What a stored value is a part of, which says how much of it must be set to leave the kernel.
enum class Content : uint8_t {
  kNumber,     ///< Every bit.
  kBitFields,  ///< Any bit.
  kFirstLane,  ///< Any lane of this store and of the kNextLane ones that follow it.
  kNextLane,
  kFiller,  ///< Nothing: it is padding, or of no known type.
};

}  // namespace clprintf2vk::ir
