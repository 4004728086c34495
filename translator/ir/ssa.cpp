#include "translator/ir/ssa.h"

#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"

namespace clprintf2vk::ir {
namespace {

struct Slot {
  unsigned bits = 0;
  std::vector<Block*> writers;
  const Block* last_written_in = nullptr;
  bool crosses_blocks = false;
  Value current = nullptr;
};

std::vector<Slot> FindSlots(const Function& function) {
  std::vector<Slot> slots;
  function.ForEachInst([&](Inst* inst) {
    if (inst->op != Op::kSlotRead && inst->op != Op::kSlotWrite) return;
    if (inst->immediate >= slots.size()) slots.resize(inst->immediate + 1);
    Slot& slot = slots[inst->immediate];
    if (inst->op == Op::kSlotRead) {
      slot.bits = inst->bits;
      slot.crosses_blocks |= slot.last_written_in != inst->block;
    } else if (std::exchange(slot.last_written_in, inst->block) != inst->block) {
      slot.writers.push_back(inst->block);
    }
  });
  return slots;
}

std::vector<std::vector<Block*>> DominanceFrontiers(const Function& function,
                                                    const DominatorTree& tree) {
  std::vector<std::vector<Block*>> frontiers(function.blocks.size());
  size_t entries = 0;
  for (Block* join : function.blocks) {
    if (join->predecessors.size() < 2) continue;
    for (const Block* from : join->predecessors) {
      for (; from != tree.parent(join); from = tree.parent(from)) {
        std::vector<Block*>& frontier = frontiers[from->index];
        if (!frontier.empty() && frontier.back() == join) break;
        frontier.push_back(join);
        if (++entries % 64 == 0) function.module.Spend(1);
      }
    }
  }
  return frontiers;
}

/// The new phis of each block. Their `immediate` is their slot.
std::vector<Values> PlacePhis(Function& function, const DominatorTree& tree,
                              std::vector<Slot>& slots) {
  const std::vector<std::vector<Block*>> frontiers = DominanceFrontiers(function, tree);
  std::vector<Values> phis(function.blocks.size());
  for (uint64_t index = 0; index < slots.size(); ++index) {
    Slot& slot = slots[index];
    if (!slot.crosses_blocks) continue;
    std::vector<Block*>& work = slot.writers;
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      for (Block* join : frontiers[block->index]) {
        Values& placed = phis[join->index];
        if (!placed.empty() && placed.back()->immediate == index) continue;
        const Inst model{
            .op = Op::kPhi, .bits = static_cast<uint8_t>(slot.bits), .immediate = index};
        placed.push_back(function.NewInst(model, Values(join->predecessors.size())));
        placed.back()->block = join;
        work.push_back(join);
      }
    }
  }
  return phis;
}

}  // namespace

uint32_t DemotePhis(Function& function) {
  Builder builder(function);
  uint32_t slot = 0;
  for (const Block* block : function.blocks) {
    // Writing appends to the predecessor, which may be this very block.
    const Values phis(block->phis().begin(), block->phis().end());
    for (Inst* phi : phis) {
      for (size_t i = 0; i < phi->operands.size(); ++i) {
        builder.EmitAtEnd(block->predecessors[i],
                          [&] { builder.WriteSlot(slot, phi->operands[i]); });
      }
      phi->op = Op::kSlotRead;
      phi->operands = {};
      phi->immediate = slot++;
    }
  }
  return slot;
}

void DemoteStrandedValues(Function& function, uint32_t next_slot) {
  const DominatorTree tree(function);
  const auto is_stranded = [&](Value value, const Block* user) {
    return !IsLeaf(value->op) && !tree.Dominates(value->block, user);
  };
  std::unordered_map<Value, uint32_t> slots;
  function.ForEachInst([&](Inst* inst) {
    for (Value operand : inst->operands) {
      if (is_stranded(operand, inst->block) && slots.try_emplace(operand, next_slot).second) {
        ++next_slot;
      }
    }
  });
  if (slots.empty()) return;

  Builder builder(function);
  for (Block* block : function.blocks) {
    builder.set_block(block);
    for (Inst* inst : std::exchange(block->insts, {})) {
      for (Value& operand : inst->operands) {
        if (is_stranded(operand, block))
          operand = builder.ReadSlot(slots.at(operand), operand->bits);
      }
      builder.Append(inst);
      if (const auto slot = slots.find(inst); slot != slots.end())
        builder.WriteSlot(slot->second, inst);
    }
  }
}

void BuildSsa(Function& function) {
  std::vector<Slot> slots = FindSlots(function);
  if (slots.empty()) return;
  const DominatorTree tree(function);
  const std::vector<Values> phis = PlacePhis(function, tree, slots);

  // For each block, the edges that leave it for a block with new phis.
  std::vector<std::vector<std::pair<const Block*, size_t>>> edges(function.blocks.size());
  for (const Block* join : function.blocks) {
    if (phis[join->index].empty()) continue;
    for (size_t i = 0; i < join->predecessors.size(); ++i) {
      edges[join->predecessors[i]->index].emplace_back(join, i);
    }
  }

  struct Undo {
    const Block* block;
    uint64_t slot;
    Value value;
  };
  std::vector<Undo> undo;
  const auto read = [&](uint64_t index) {
    const Slot& slot = slots[index];
    return slot.current != nullptr ? slot.current : function.Leaf(Op::kConstant, slot.bits, 0);
  };
  for (Block* block : tree.preorder()) {
    for (; !undo.empty() && !tree.Dominates(undo.back().block, block); undo.pop_back()) {
      slots[undo.back().slot].current = undo.back().value;
    }
    const auto write = [&](uint64_t slot, Value value) {
      undo.push_back({block, slot, std::exchange(slots[slot].current, value)});
    };
    Values kept = phis[block->index];
    for (Inst* phi : kept) write(phi->immediate, phi);
    for (Inst* inst : block->insts) {
      if (inst->op == Op::kSlotRead) {
        inst->replacement = read(inst->immediate);
      } else if (inst->op == Op::kSlotWrite) {
        write(inst->immediate, Resolve(inst->operands[0]));
      } else {
        kept.push_back(inst);
      }
    }
    block->insts = std::move(kept);
    for (const auto& [join, position] : edges[block->index]) {
      for (Inst* phi : phis[join->index]) phi->operands[position] = read(phi->immediate);
    }
  }
  ResolveOperands(function);
}

}  // namespace clprintf2vk::ir
