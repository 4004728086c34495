#include "translator/quirks/shader_integers.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "translator/quirks/patch_code.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::CodeValue;
using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spv::Op;

/// One component of each operand of an instruction.
struct Operands {
  std::vector<CodeValue> values;
  std::optional<uint64_t> last_constant;
};

Instruction ScalarOf(const ModuleIndex& index, const Instruction& type) {
  return type.op() == Op::OpTypeVector ? index.Definition(type[2]) : type;
}

uint32_t WidthOf(const ModuleIndex& index, Id value) {
  return ScalarOf(index, index.TypeOf(value))[2];
}

std::optional<uint64_t> ConstantAt(const ModuleIndex& index, Id value, uint32_t component) {
  const Instruction& inst = index.Definition(value);
  return index.ConstantValue(inst.op() == Op::OpConstantComposite ? inst[3 + component] : value);
}

Id Cast(Code& code, Id value, Id from, Id to) {
  return from == to ? value : code.Value(Op::OpBitcast, to, {value});
}

/// Replaces each instruction that has one of `ops` and is `chosen`. `compute` makes one component
/// of its result, and gets and gives unsigned numbers or bools.
void ReplaceByComponent(spirv::Editor& module, std::initializer_list<Op> ops,
                        const std::function<bool(const ModuleIndex&, const Instruction&)>& chosen,
                        const std::function<CodeValue(Code&, Op, const Operands&)>& compute) {
  const auto has_op = [&](const Instruction& inst) {
    return std::ranges::count(ops, inst.op()) != 0;
  };
  if (std::ranges::none_of(spirv::SplitInstructions(module[spirv::Section::kFunctions]), has_op))
    return;
  const ModuleIndex index(module);
  PatchCode(module, index, [&](Code& code, const Instruction& inst, spirv::Words&) {
    if (!has_op(inst) || !chosen(index, inst)) return true;
    const Instruction& type = index.Definition(inst.type());
    const bool is_vector = type.op() == Op::OpTypeVector;
    spirv::Words result{inst.type(), inst.result()};
    for (uint32_t i = 0; i < (is_vector ? type[3] : 1); ++i) {
      Operands operands{.last_constant = ConstantAt(index, inst[inst.size() - 1], i)};
      for (const Id operand : inst.From(3)) {
        const Instruction& scalar = ScalarOf(index, index.TypeOf(operand));
        const Id value =
            is_vector ? code.Value(Op::OpCompositeExtract, scalar.result(), {operand, i}) : operand;
        operands.values.push_back(
            {&code, Cast(code, value, scalar.result(), code.Type(scalar[2])), scalar[2]});
      }
      const CodeValue value = compute(code, inst.op(), operands);
      result.push_back(Cast(code, value.id, code.Type(value.bits), ScalarOf(index, type).result()));
    }
    spirv::Append(code.words(), is_vector ? Op::OpCompositeConstruct : Op::OpCopyObject, result);
    return false;
  });
}

bool HasWideOperand(const ModuleIndex& index, const Instruction& inst) {
  return WidthOf(index, inst[3]) == 64;
}

CodeValue HighWord(CodeValue value) {
  Code& code = *value.code;
  return code.Extract(code.Value(Op::OpBitcast, code.VectorType(2), {value.id}), 1);
}

}  // namespace

void HideShaderSignExtensions(spirv::Editor& module) {
  ReplaceByComponent(
      module, {Op::OpSConvert},
      [](const ModuleIndex& index, const Instruction& inst) {
        return WidthOf(index, inst.result()) == 64 && WidthOf(index, inst[3]) == 32;
      },
      [](Code&, Op, const Operands& operands) {
        return (operands.values[0].Resize(64) << 32).ShiftRightSigned(32);
      });
}

void SplitShaderCompares(spirv::Editor& module) {
  ReplaceByComponent(
      module, {Op::OpULessThan, Op::OpULessThanEqual, Op::OpUGreaterThan, Op::OpUGreaterThanEqual},
      HasWideOperand, [](Code&, Op op, const Operands& operands) {
        const CodeValue a = HighWord(operands.values[0]);
        const CodeValue b = HighWord(operands.values[1]);
        const CodeValue high = a.Compare(op, b);
        const CodeValue a_low = operands.values[0].Resize(32);
        const CodeValue low = a_low.Compare(op, operands.values[1].Resize(32));
        return a.Equals(b).Select(low, high);
      });
}

void SplitShaderShifts(spirv::Editor& module) {
  ReplaceByComponent(
      module, {Op::OpShiftLeftLogical, Op::OpShiftRightLogical, Op::OpShiftRightArithmetic},
      HasWideOperand, [](Code& code, Op op, const Operands& operands) {
        const CodeValue value = operands.values[0];
        const uint64_t count = operands.last_constant.value_or(0);
        if (op == Op::OpShiftLeftLogical && count == 31) {
          const CodeValue low = value.Resize(32) << 31;
          return code.Join(low, (value >> 1).Resize(32));
        }
        if (op == Op::OpShiftLeftLogical || count < 32 || count > 63)
          return value.Apply(op, operands.values[1]);
        const CodeValue high = HighWord(value);
        const CodeValue low = high.Apply(op, code.Number(count - 32));
        return code.Join(
            low, op == Op::OpShiftRightLogical ? code.Number(0) : high.ShiftRightSigned(31));
      });
}

}  // namespace clprintf2vk
