#include "translator/passes/simplify.h"

#include <algorithm>
#include <bit>

#include "translator/ir/cfg.h"
#include "translator/ir/fold.h"
#include "translator/passes/remove_dead_code.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;

/// Real code settles in two or three rounds; the rest is only ever an optimization.
constexpr int kMaxRounds = 12;

/// The latest pure instruction of each form.
class ValueTable {
 public:
  explicit ValueTable(const ir::Function& function) : tree_(function) {
    size_t count = 0;
    for (const Block* block : function.blocks) count += block->insts.size();
    cells_.resize(std::bit_ceil(2 * count + 1));
  }

  /// An equal instruction that dominates `inst`, or else `inst`.
  Value Share(Inst* inst) {
    for (size_t at = Hash(inst);; ++at) {
      Inst*& cell = cells_[at & (cells_.size() - 1)];
      if (cell != nullptr && !Same(cell, inst)) continue;
      if (cell == nullptr || !tree_.Dominates(cell->block, inst->block)) cell = inst;
      return cell;
    }
  }

 private:
  static size_t Hash(const Inst* inst) {
    constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
    uint64_t hash =
        (inst->immediate << 16 | static_cast<uint64_t>(inst->op) << 8 | inst->bits) * kMultiplier;
    for (Value operand : inst->operands) hash = (std::rotl(hash, 23) ^ operand->id) * kMultiplier;
    return hash >> 32;
  }

  static bool Same(const Inst* a, const Inst* b) {
    return a->op == b->op && a->bits == b->bits && a->immediate == b->immediate &&
           a->callee == b->callee && std::ranges::equal(a->operands, b->operands);
  }

  ir::DominatorTree tree_;
  ir::Values cells_;
};

/// The one value that a phi can have, or null.
Value OnlyValue(const Inst* phi) {
  Value only = nullptr;
  for (Value operand : phi->operands) {
    if (operand == phi || operand == only) continue;
    if (only != nullptr) return nullptr;
    only = operand;
  }
  return only;
}

/// Whether each operand of a phi is the same offset into one variable or parameter. LLVM makes such
/// phis when it copies blocks, and they would keep the variable in memory.
bool JoinsOneAddress(const Inst* phi) {
  if (phi->operands.empty()) return false;
  const Inst* first = phi->operands[0];
  const auto is_same = [&](const Inst* address) {
    return address->op == Op::kPtrAdd && std::ranges::equal(address->operands, first->operands);
  };
  return first->op == Op::kPtrAdd && ir::IsLeaf(first->operands[0]->op) &&
         first->operands[1]->is_constant() && std::ranges::all_of(phi->operands, is_same);
}

/// Operands are folded before their users, so only a phi that goes can leave more to do. Returns
/// whether one did.
bool FoldInstructions(ir::Function& function) {
  ValueTable table(function);
  bool changed = false;
  ir::Values hoisted;
  const auto fold_phi = [&](const Inst* phi) {
    Value only = OnlyValue(phi);
    if (only != nullptr || !JoinsOneAddress(phi)) return only;
    return hoisted.emplace_back(function.NewInst(*phi->operands[0], phi->operands[0]->operands));
  };
  ir::Rewrite(function, [&](ir::Builder& builder, Inst* inst) {
    Value simpler =
        inst->op == Op::kPhi ? fold_phi(inst) : ir::Fold(builder, *inst, inst->operands);
    if (simpler == nullptr) simpler = inst->is_pure() ? table.Share(inst) : inst;
    changed |= simpler != inst && inst->op == Op::kPhi;
    return simpler;
  });
  if (hoisted.empty()) return changed;
  ir::EmitAtEntry(function, [&](ir::Builder& builder) {
    for (Inst* address : hoisted) builder.Append(address);
  });
  return changed;
}

/// The successor that a terminator must take, or null.
Block* CertainSuccessor(const Block* block) {
  const Inst* terminator = block->terminator();
  if (terminator->op != Op::kCondBranch && terminator->op != Op::kSwitch) return nullptr;
  if (block->successors.size() == 1) return block->successors[0];
  const Inst* operand = terminator->operands[0];
  if (!operand->is_constant()) return nullptr;
  if (terminator->op == Op::kCondBranch) return block->successors[operand->is(1) ? 0 : 1];
  const auto match = std::ranges::find(block->cases, operand->immediate, &Block::Case::value);
  return block->successors[match != block->cases.end() ? match->successor : 0];
}

bool FoldBranches(ir::Function& function) {
  bool changed = false;
  for (Block* block : function.blocks) {
    Block* target = CertainSuccessor(block);
    if (target == nullptr) continue;
    function.ChangeOp(block->terminator(), Op::kBranch);
    block->successors = {target};
    block->cases.clear();
    changed = true;
  }
  if (changed) ir::SortBlocks(function);
  return changed;
}

void JoinBlocks(ir::Function& function) {
  std::vector<Block*> absorbed_by(function.blocks.size());
  bool changed = false;
  for (Block* block : function.blocks) {
    if (absorbed_by[block->index] != nullptr) continue;
    while (block->terminator()->op == Op::kBranch) {
      Block* next = block->successors[0];
      if (next->predecessors.size() != 1 || next->insts[0]->op == Op::kPhi) break;
      block->insts.pop_back();
      for (Inst* inst : next->insts) block->insts.emplace_back(inst)->block = block;
      block->successors = std::move(next->successors);
      block->cases = std::move(next->cases);
      absorbed_by[next->index] = block;
      changed = true;
    }
  }
  if (!changed) return;
  for (Block* block : function.blocks) {
    for (Block*& from : block->predecessors) {
      if (Block* absorber = absorbed_by[from->index]) from = absorber;
    }
  }
  ir::SortBlocks(function);
}

}  // namespace

void Simplify(ir::Function& function) {
  // What the last pass left dead is cheaper to drop than to fold.
  RemoveDeadCode(function);
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; ++round) {
    changed = FoldInstructions(function);
    RemoveDeadCode(function);
    if (function.is_structured) continue;
    changed |= FoldBranches(function);
    JoinBlocks(function);
  }
}

}  // namespace clprintf2vk
