#include "translator/ir/ssa.h"

#include <algorithm>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/frontiers.h"

namespace clprintf2vk::ir {
namespace {

struct Slot {
  unsigned bits = 0;
  std::vector<Block*> writers;
  const Block* last_written_in = nullptr;
  bool crosses_blocks = false;
  /// Each change of its value, with the time of the change: a position in the dominator tree's
  /// preorder.
  std::vector<std::pair<uint32_t, Value>> history;

  Value current() const { return history.empty() ? nullptr : history.back().second; }
  Value At(uint32_t time) const {
    const auto later =
        std::ranges::upper_bound(history, time, {}, &std::pair<uint32_t, Value>::first);
    return later == history.begin() ? nullptr : std::prev(later)->second;
  }
  void Set(uint32_t time, Value value) {
    if (history.empty() || history.back().first != time) history.emplace_back(time, nullptr);
    history.back().second = value;
  }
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

/// The new phis of each block. Their `immediate` is their slot, and they have no operands yet.
std::vector<Values> PlacePhis(Function& function, const DominatorTree& tree,
                              const std::vector<Slot>& slots) {
  Frontiers frontiers(tree);
  std::vector<Values> phis(function.blocks.size());
  for (uint64_t index = 0; index < slots.size(); ++index) {
    const Slot& slot = slots[index];
    if (!slot.crosses_blocks) continue;
    const Inst model{.op = Op::kPhi, .bits = static_cast<uint8_t>(slot.bits), .immediate = index};
    for (Block* join : frontiers.JoinsOf(slot.writers)) {
      phis[join->index].emplace_back(function.NewInst(model, {}))->block = join;
    }
  }
  return phis;
}

Value OrZero(Function& function, const Slot& slot, Value value) {
  return value != nullptr ? value : function.Leaf(Op::kConstant, slot.bits, 0);
}

/// Replaces the reads and drops the writes.
void Rename(Function& function, const DominatorTree& tree, const std::vector<Values>& phis,
            std::vector<Slot>& slots) {
  struct Undo {
    const Block* block;
    Slot* slot;
    Value value;
  };
  std::vector<Undo> undo;
  for (Block* block : tree.preorder()) {
    const uint32_t time = tree.position(block);
    for (; !undo.empty() && !tree.Dominates(undo.back().block, block); undo.pop_back()) {
      undo.back().slot->Set(time, undo.back().value);
    }
    const auto write = [&](Slot& slot, Value value) {
      undo.push_back({block, &slot, slot.current()});
      slot.Set(time, value);
    };
    for (Inst* phi : phis[block->index]) write(slots[phi->immediate], phi);
    std::erase_if(block->insts, [&](Inst* inst) {
      if (inst->op != Op::kSlotRead && inst->op != Op::kSlotWrite) return false;
      Slot& slot = slots[inst->immediate];
      if (inst->op == Op::kSlotWrite) {
        write(slot, Resolve(inst->operands[0]));
      } else {
        inst->replacement = OrZero(function, slot, slot.current());
      }
      return true;
    });
  }
}

/// Gives operands to the new phis that are used, and puts those into their blocks.
void ConnectUsedPhis(Function& function, const DominatorTree& tree, std::vector<Values>& phis,
                     const std::vector<Slot>& slots) {
  Values work;
  Values incoming;
  const auto is_unconnected = [&](Value value) {
    return value->op == Op::kPhi && value->operands.empty() && !value->block->predecessors.empty();
  };
  function.ForEachInst([&](Inst* inst) {
    for (Value& operand : inst->operands) {
      operand = Resolve(operand);
      if (is_unconnected(operand)) work.push_back(operand);
    }
  });
  while (!work.empty()) {
    Inst* phi = work.back();
    work.pop_back();
    if (!is_unconnected(phi)) continue;
    const Slot& slot = slots[phi->immediate];
    incoming.clear();
    for (const Block* from : phi->block->predecessors) {
      incoming.push_back(Resolve(OrZero(function, slot, slot.At(tree.position(from)))));
      if (is_unconnected(incoming.back())) work.push_back(incoming.back());
    }
    function.module.Spend(incoming.size() / 8);
    function.SetOperands(phi, incoming);
  }
  for (Block* block : function.blocks) {
    Values& placed = phis[block->index];
    std::erase_if(placed, is_unconnected);
    block->insts.insert(block->insts.begin(), placed.begin(), placed.end());
  }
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
      function.ChangeOp(phi, Op::kSlotRead);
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
  std::vector<Block*> open_loops;
  for (Block* block : function.blocks) {
    if (!open_loops.empty() && open_loops.back()->merge == block) open_loops.pop_back();
    builder.set_block(block);
    for (Inst* inst : std::exchange(block->insts, {})) {
      for (Value& operand : inst->operands) {
        if (is_stranded(operand, block))
          operand = builder.ReadSlot(slots.at(operand), operand->bits);
      }
      builder.Append(inst);
      const auto slot = slots.find(inst);
      if (slot == slots.end()) continue;
      builder.WriteSlot(slot->second, inst);
      if (open_loops.empty()) continue;
      // No use sees an earlier iteration's value, so the loop need not carry it.
      builder.EmitAtEnd(open_loops.back(),
                        [&] { builder.WriteSlot(slot->second, builder.Like(inst, 0)); });
      builder.set_block(block);
    }
    if (block->continue_target != nullptr) open_loops.push_back(block);
  }
}

void BuildSsa(Function& function) {
  std::vector<Slot> slots = FindSlots(function);
  if (slots.empty()) return;
  const DominatorTree tree(function);
  std::vector<Values> phis = PlacePhis(function, tree, slots);
  Rename(function, tree, phis, slots);
  ConnectUsedPhis(function, tree, phis, slots);
}

}  // namespace clprintf2vk::ir
