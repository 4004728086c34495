#include "translator/passes/widen_integers.h"

#include "translator/ir/builder.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;

constexpr unsigned Widened(unsigned bits) { return bits <= 1 ? bits : bits <= 32 ? 32 : 64; }

Value ExtendSign(Builder& b, Value x, unsigned bits) {
  return b.AShr(b.Shl(x, x->bits - bits), x->bits - bits);
}

/// `from` is the width that the first operand had.
Value Widen(Builder& b, Inst* inst, unsigned from) {
  const unsigned bits = inst->bits;
  const unsigned wide = Widened(bits);
  const auto trimmed = [&](Value value) { return b.And(value, ir::Mask(bits)); };
  const auto x = [&] { return inst->operands[0]; };
  const auto y = [&] { return inst->operands[1]; };
  if (inst->op == Op::kSRem) {
    // Vulkan leaves OpSRem undefined for negative operands.
    Value quotient = b.Binary(Op::kSDiv, ExtendSign(b, x(), bits), ExtendSign(b, y(), bits));
    return trimmed(b.Sub(x(), b.Mul(quotient, y())));
  }
  if (bits == wide && from == Widened(from) &&
      (inst->op != Op::kConcat || (from == 32 && bits == 64))) {
    return inst;
  }
  switch (inst->op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kShl: return trimmed(b.Binary(inst->op, x(), y()));
    case Op::kSDiv:
      return trimmed(b.Binary(inst->op, ExtendSign(b, x(), bits), ExtendSign(b, y(), bits)));
    case Op::kAShr: return trimmed(b.AShr(ExtendSign(b, x(), bits), y()));
    case Op::kSLt:
    case Op::kSLe:
      return b.Binary(inst->op, b.Shl(x(), x()->bits - from), b.Shl(y(), y()->bits - from));
    case Op::kZExt: return b.Resize(x(), wide);
    case Op::kSExt: return trimmed(b.Resize(ExtendSign(b, x(), from), wide, true));
    case Op::kExtract: return trimmed(b.Resize(b.LShr(x(), inst->immediate), wide));
    case Op::kConcat: return b.Or(b.Resize(x(), wide), b.Shl(b.Resize(y(), wide), from));
    default: inst->bits = wide; return inst;
  }
}

}  // namespace

void WidenIntegers(ir::Function& function) {
  std::vector<uint8_t> operand_bits(function.inst_count());
  function.ForEachInst([&](const Inst* inst) {
    if (!inst->operands.empty()) operand_bits[inst->id] = inst->operands[0]->bits;
  });
  for (Value constant : function.UsedLeaves(Op::kConstant)) {
    Value wide = function.Leaf(Op::kConstant, Widened(constant->bits), constant->immediate);
    if (wide != constant) constant->replacement = wide;
  }
  ir::Rewrite(function,
              [&](Builder& b, Inst* inst) { return Widen(b, inst, operand_bits[inst->id]); });
}

}  // namespace clprintf2vk
