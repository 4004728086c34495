#include "translator/ir/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "translator/ir/cfg.h"

namespace clprintf2vk::ir {
namespace {

bool AllHaveBits(std::span<const Value> values, unsigned bits) {
  return std::ranges::all_of(values, [&](Value value) { return value->bits == bits; });
}

bool WidthsAgree(const Function& function, const Inst& inst) {
  const std::span<const Value> in = inst.operands;
  if (IsIntegerBinary(inst.op)) return in.size() == 2 && AllHaveBits(in, inst.bits);
  if (IsIntegerCompare(inst.op) || IsFloatCompare(inst.op)) {
    return in.size() == 2 && inst.bits == 1 && in[0]->bits == in[1]->bits;
  }
  if (IsFloatOperation(inst.op)) return AllHaveBits(in, inst.bits);
  if (IsAccess(inst.op)) return in[0]->bits == (inst.variable != nullptr ? 32 : 64);
  switch (inst.op) {
    case Op::kPhi:
      return in.size() == inst.block->predecessors.size() && AllHaveBits(in, inst.bits);
    case Op::kSelect: return in[0]->bits == 1 && AllHaveBits(in.subspan(1), inst.bits);
    case Op::kZExt:
    case Op::kSExt: return in[0]->bits < inst.bits;
    case Op::kExtract: return inst.immediate + inst.bits <= in[0]->bits;
    case Op::kConcat: return in[0]->bits + in[1]->bits == inst.bits;
    case Op::kCopy: return AllHaveBits(in, 64);
    case Op::kCall:
      return std::ranges::equal(in, inst.callee->parameters, {}, &Inst::bits, &Inst::bits);
    case Op::kCondBranch: return in[0]->bits == 1;
    case Op::kReturn: return std::ranges::equal(in, function.result_bits, {}, &Inst::bits);
    default: return true;
  }
}

bool HasRightSuccessorCount(const Block& block) {
  switch (block.terminator()->op) {
    case Op::kBranch: return block.successors.size() == 1;
    case Op::kCondBranch: return block.successors.size() == 2;
    case Op::kSwitch: return !block.successors.empty();
    default: return block.successors.empty();
  }
}

const char* FindShapeViolation(const Function& function) {
  std::vector<std::pair<const Block*, const Block*>> forward;
  std::vector<std::pair<const Block*, const Block*>> backward;
  for (size_t i = 0; i < function.blocks.size(); ++i) {
    const Block* block = function.blocks[i];
    if (block->index != i) return "a block has the wrong index";
    if (block->insts.empty() || !IsTerminator(block->terminator()->op)) return "a block has no end";
    if (!HasRightSuccessorCount(*block)) return "a branch has the wrong number of targets";
    for (const Block* to : block->successors) forward.emplace_back(block, to);
    for (const Block* from : block->predecessors) backward.emplace_back(from, block);
  }
  std::ranges::sort(forward);
  std::ranges::sort(backward);
  if (forward != backward) return "predecessors and successors disagree";
  return function.blocks[0]->predecessors.empty() ? nullptr : "the first block is a branch target";
}

std::string OperandText(Value value) {
  if (value->is_constant()) return fmt::format("{:#x}:{}", value->immediate, value->bits);
  if (value->op == Op::kAddress)
    return fmt::format("&{}#{}", value->variable->name, value->variable->id);
  if (IsLeaf(value->op)) return fmt::format("{}({})", Name(value->op), value->immediate);
  return fmt::format("%{}", value->id);
}

}  // namespace

std::optional<std::string> FindViolation(const Function& function) {
  if (const char* violation = FindShapeViolation(function)) return violation;
  const DominatorTree tree(function);
  std::vector<bool> defined(function.inst_count());
  std::vector<bool> present(function.inst_count());
  function.ForEachInst([&](Inst* inst) { present[inst->id] = true; });

  for (const Block* block : function.blocks) {
    const size_t phi_count = block->phis().size();
    for (size_t position = 0; position < block->insts.size(); ++position) {
      const Inst& inst = *block->insts[position];
      const auto violation = [&](const char* what) {
        return fmt::format("{}{} {}", function.module.Where(inst.location), Name(inst.op), what);
      };
      if (inst.block != block || IsLeaf(inst.op) ||
          (inst.op == Op::kPhi && position >= phi_count) ||
          (IsTerminator(inst.op) && position + 1 != block->insts.size())) {
        return violation("is out of place");
      }
      if (!function.MayContain(inst.op)) return violation("got its op without ChangeOp");
      if (!WidthsAgree(function, inst)) return violation("has operands of the wrong width");
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        const Inst* operand = inst.operands[i];
        if (IsLeaf(operand->op)) continue;
        const bool is_phi = inst.op == Op::kPhi;
        if (!(is_phi ? present : defined)[operand->id] ||
            !tree.Dominates(operand->block, is_phi ? block->predecessors[i] : block)) {
          return violation("uses a value on a path where it is not defined");
        }
      }
      defined[inst.id] = true;
    }
  }
  return std::nullopt;
}

std::string ToText(const Function& function) {
  std::string text = fmt::format("function {}\n", function.name);
  for (const Block* block : function.blocks) {
    text += fmt::format("block{}:\n", block->index);
    for (const Inst* inst : block->insts) {
      text += inst->bits != 0 ? fmt::format("  %{}:{} = ", inst->id, inst->bits) : "  ";
      text += Name(inst->op);
      if (inst->immediate != 0) text += fmt::format("({})", inst->immediate);
      if (inst->callee != nullptr) text += " " + inst->callee->name;
      if (inst->variable != nullptr) text += fmt::format(" [{}]", inst->variable->name);
      for (Value operand : inst->operands) text += " " + OperandText(operand);
      if (IsTerminator(inst->op)) {
        for (const Block* to : block->successors) text += fmt::format(" block{}", to->index);
      }
      text += '\n';
    }
  }
  return text;
}

}  // namespace clprintf2vk::ir
