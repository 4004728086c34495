// Atomics, barriers and fences. Their scopes and orders may be constants only after inlining, so
// they stay operands until LowerOrderings.

#include "clprintf2vk/fail.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"
#include "translator/spirv/features.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using spirv::Word;
using spv::Op;
using Semantics = spv::MemorySemanticsMask;

Value Word32(ValueReader& reader, Id id) { return reader.builder().Resize(reader.Integer(id), 32); }

/// What every atomic of one instruction shares.
struct AtomicPlace {
  Value address;
  ir::Space space;
  Value scope;
  Value semantics;

  Value Emit(Builder& b, Op op, unsigned bits, Values operands) const {
    operands.push_back(scope);
    operands.push_back(semantics);
    return b.Atomic(op, bits, address, space, operands);
  }
};

/// Few devices have float atomics, and all have compare-exchange.
Value UpdateFloat(ValueReader& reader, Op op, const AtomicPlace& place, Value operand) {
  Builder& b = reader.builder();
  const unsigned bits = operand->bits;
  Value first =
      b.Atomic(Op::OpAtomicLoad, bits, place.address, place.space, Values{place.scope, b.U32(0)});
  return b.DoWhile({first}, [&](Values& seen) {
    Value expected = seen[0];
    Value updated = op == Op::OpAtomicFAddEXT
                        ? FloatBinary(b, ir::Op::kFAdd, expected, operand)
                        : CallMaths(reader, op == Op::OpAtomicFMinEXT ? "fmin" : "fmax", bits,
                                    {expected, operand});
    seen[0] = place.Emit(b, Op::OpAtomicCompareExchange, bits, {updated, expected});
    return b.Ne(seen[0], expected);
  })[0];
}

AtomicPlace ReadPlace(ValueReader& reader, const Instruction& inst) {
  const Op op = inst.op();
  const size_t pointer = spirv::AtomicPointerPosition(op);
  AtomicPlace place{reader.Pointer(inst[pointer]), reader.TypeOf(inst[pointer]).space(),
                    Word32(reader, inst[pointer + 1]), Word32(reader, inst[pointer + 2])};
  // An exchange that fails may ask for the stronger order.
  if (op == Op::OpAtomicCompareExchange || op == Op::OpAtomicCompareExchangeWeak)
    place.semantics = reader.builder().Or(place.semantics, Word32(reader, inst[pointer + 3]));
  return place;
}

Value ReadOperation(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Op op = inst.op();
  const AtomicPlace place = ReadPlace(reader, inst);
  if (op == Op::OpAtomicFlagClear) return place.Emit(b, Op::OpAtomicStore, 32, {b.U32(0)});
  if (op == Op::OpAtomicFlagTestAndSet) {
    return b.Ne(place.Emit(b, Op::OpAtomicExchange, 32, {b.U32(1)}), 0);
  }
  const Type& type = op == Op::OpAtomicStore ? reader.TypeOf(inst[4]) : reader.types().Get(inst[1]);
  if ((type.bits != 8 && type.bits != 16 && type.bits != 32 && type.bits != 64) ||
      type.is_mapped_pointer()) {
    Fail(ErrorCode::kUnsupported, "an atomic operation on {} is not supported",
         reader.types().Describe(type));
  }
  const auto operand = [&](size_t position) { return reader.Get(inst[position], type)[0]; };
  const auto atomic = [&](Op lowered, const Values& operands) {
    return place.Emit(b, lowered, type.bits, operands);
  };
  switch (op) {
    case Op::OpAtomicLoad: return atomic(op, {});
    case Op::OpAtomicStore: return atomic(op, {operand(4)});
    case Op::OpAtomicIIncrement: return atomic(Op::OpAtomicIAdd, {b.Const(type.bits, 1)});
    case Op::OpAtomicIDecrement:
      return atomic(Op::OpAtomicIAdd, {b.Const(type.bits, ~uint64_t{0})});
    case Op::OpAtomicISub: return atomic(Op::OpAtomicIAdd, {b.Negate(operand(6))});
    case Op::OpAtomicCompareExchange:
    case Op::OpAtomicCompareExchangeWeak:
      return atomic(Op::OpAtomicCompareExchange, {operand(7), operand(8)});
    case Op::OpAtomicFAddEXT:
    case Op::OpAtomicFMinEXT:
    case Op::OpAtomicFMaxEXT:
      reader.ShapeOf(type, Type::Kind::kFloat);
      return UpdateFloat(reader, op, place, operand(6));
    default: return atomic(op, {operand(6)});
  }
}

}  // namespace

std::optional<Values> ReadAtomic(ValueReader& reader, const Instruction& inst) {
  Builder& b = reader.builder();
  const Op op = inst.op();
  if (op == Op::OpControlBarrier) {
    b.Emit(ir::Op::kBarrier, 0,
           {Word32(reader, inst[1]), Word32(reader, inst[2]), Word32(reader, inst[3])});
    return Values{};
  }
  if (op == Op::OpMemoryBarrier) {
    // llvm-spirv gives OpenCL 1.2's mem_fence no order at all, so any fence is a full one.
    Value order = b.Select(b.Eq(Word32(reader, inst[2]), 0), b.U32(0),
                           b.U32(Word(Semantics::AcquireRelease)));
    b.Emit(ir::Op::kFence, 0, {order, Word32(reader, inst[1])});
    return Values{};
  }
  if (!spirv::IsAtomic(op)) return std::nullopt;
  Value result = ReadOperation(reader, inst);
  return result != nullptr ? Values{result} : Values{};
}

}  // namespace clprintf2vk::reader
