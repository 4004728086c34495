// Atomics, barriers and fences. Every atomic becomes a relaxed one between fences, so that the
// runner can drop the fences alone on a driver that mishandles them.

#include "clprintf2vk/fail.h"
#include "translator/reader/float_ops.h"
#include "translator/reader/instructions.h"
#include "translator/reader/opencl_std.h"

namespace clprintf2vk::reader {
namespace {

using ir::Builder;
using spirv::Word;
using spv::Op;
using Semantics = spv::MemorySemanticsMask;

constexpr uint32_t kBothOrders =
    Word(Semantics::AcquireRelease) | Word(Semantics::SequentiallyConsistent);
constexpr uint32_t kReleases = Word(Semantics::Release) | kBothOrders;
constexpr uint32_t kAcquires = Word(Semantics::Acquire) | kBothOrders;

Value Word32(ValueReader& reader, Id id) { return reader.builder().Resize(reader.Integer(id), 32); }

void Fence(Builder& b, Value semantics, uint32_t orders) {
  b.Emit(ir::Op::kFence, 0, {b.And(semantics, orders)});
}

/// Few devices have float atomics, and all have compare-exchange.
Value UpdateFloat(ValueReader& reader, Op op, Value address, ir::Space space, Value operand) {
  Builder& b = reader.builder();
  const unsigned bits = operand->bits;
  Value first = b.Atomic(Op::OpAtomicLoad, bits, address, space, {});
  return b.DoWhile({first}, [&](Values& seen) {
    Value expected = seen[0];
    Value updated = op == Op::OpAtomicFAddEXT
                        ? FloatBinary(b, ir::Op::kFAdd, expected, operand)
                        : CallMaths(reader, op == Op::OpAtomicFMinEXT ? "fmin" : "fmax", bits,
                                    {expected, operand});
    seen[0] =
        b.Atomic(Op::OpAtomicCompareExchange, bits, address, space, Values{updated, expected});
    return b.Ne(seen[0], expected);
  })[0];
}

Value ReadRelaxed(ValueReader& reader, const Instruction& inst, Id pointer) {
  Builder& b = reader.builder();
  const Op op = inst.op();
  Value address = reader.Pointer(pointer);
  const ir::Space space = reader.TypeOf(pointer).space();
  if (op == Op::OpAtomicFlagClear)
    return b.Atomic(Op::OpAtomicStore, 32, address, space, Values{b.U32(0)});
  if (op == Op::OpAtomicFlagTestAndSet) {
    return b.Ne(b.Atomic(Op::OpAtomicExchange, 32, address, space, Values{b.U32(1)}), 0);
  }
  const Type& type = op == Op::OpAtomicStore ? reader.TypeOf(inst[4]) : reader.types().Get(inst[1]);
  if (type.bits != 8 && type.bits != 16 && type.bits != 32 && type.bits != 64) {
    Fail(ErrorCode::kUnsupported, "an atomic operation on {} is not supported",
         reader.types().Describe(type));
  }
  const auto operand = [&](size_t position) { return reader.Get(inst[position], type)[0]; };
  const auto atomic = [&](Op lowered, const Values& operands) {
    return b.Atomic(lowered, type.bits, address, space, operands);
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
      return UpdateFloat(reader, op, address, space, operand(6));
    default: return atomic(op, {operand(6)});
  }
}

bool IsAtomic(Op op) {
  return (op >= Op::OpAtomicLoad && op <= Op::OpAtomicXor) || op == Op::OpAtomicFlagTestAndSet ||
         op == Op::OpAtomicFlagClear || op == Op::OpAtomicFAddEXT || op == Op::OpAtomicFMinEXT ||
         op == Op::OpAtomicFMaxEXT;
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
    Fence(b, b.Select(b.Eq(Word32(reader, inst[2]), 0), b.U32(0), b.U32(kBothOrders)), kBothOrders);
    return Values{};
  }
  if (!IsAtomic(op)) return std::nullopt;
  const size_t pointer = op == Op::OpAtomicStore || op == Op::OpAtomicFlagClear ? 1 : 3;
  Value semantics = Word32(reader, inst[pointer + 2]);
  if (op != Op::OpAtomicLoad) Fence(b, semantics, kReleases);
  Value result = ReadRelaxed(reader, inst, inst[pointer]);
  if (result == nullptr) return Values{};
  Fence(b, semantics, kAcquires);
  return Values{result};
}

}  // namespace clprintf2vk::reader
