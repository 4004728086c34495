#include "translator/checks/check_traps.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "clprintf2vk/faults.h"
#include "translator/ir/loop_facts.h"
#include "translator/passes/known_strings.h"

namespace clprintf2vk::checks {
namespace {

using ir::Block;
using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;

/// A driver may delete such a loop, and waiting for it would show nothing more.
void TrapAtIdleLoops(ir::Function& function) {
  const ir::LoopForest loops(function);
  const std::set<const ir::Loop*> busy = ir::LoopsWith(function, loops, [](const Inst* inst) {
    return inst->has_effect() && inst->op != Op::kLoad && !ir::IsTerminator(inst->op);
  });
  Builder b(function);
  bool changed = false;
  for (const ir::LoopFacts& facts : ir::FindLoopFacts(function, loops)) {
    if (facts.has_exit || busy.contains(facts.loop)) continue;
    Block* header = facts.loop->header;
    const uint32_t location = facts.latches[0]->terminator()->location;
    b.set_location(location != 0 ? location : header->terminator()->location);
    header->insts.clear();
    header->successors.clear();
    header->cases.clear();
    b.set_block(header);
    b.Emit(Op::kUnreachable, 0, {}, static_cast<uint64_t>(Trap::Kind::kEndlessLoop));
    changed = true;
  }
  if (changed) ir::SortBlocks(function);
}

/// Optimizers merge traps. Apart, each has the line of its own branch and a path to rejoin.
void SeparateTraps(ir::Function& function) {
  Builder b(function);
  const size_t count = function.blocks.size();
  for (size_t i = 0; i < count; ++i) {
    Block* shared = function.blocks[i];
    const Inst* trap = shared->terminator();
    if (trap->op != Op::kUnreachable || shared->predecessors.size() < 2 ||
        shared->insts.size() != shared->phis().size() + 1) {
      continue;
    }
    for (size_t edge = 0; edge < shared->predecessors.size(); ++edge) {
      Block* from = shared->predecessors[edge];
      b.Start(function.NewBlock());
      b.block()->predecessors.push_back(from);
      std::ranges::replace(from->successors, shared, b.block());
      ir::Values operands;
      for (Value operand : trap->operands) {
        operands.push_back(operand->block == shared ? operand->operands[edge] : operand);
      }
      b.Emit(*trap, operands);
    }
  }
  if (function.blocks.size() != count) ir::SortBlocks(function);
}

/// Adds the strings that `pointer` may point to. Returns the number of the one that it does.
Value NumberString(Builder& b, Value pointer, std::vector<std::string>& strings) {
  Value number = b.U64(0);
  for (const KnownStrings::Candidate& candidate :
       FindKnownStrings(pointer).value_or(KnownStrings{}).candidates) {
    if (!candidate.text) continue;
    strings.push_back(*candidate.text);
    b.module().Spend(candidate.text->size() / 16);
    number = b.Select(b.Eq(pointer, candidate.Pointer(b)), b.U64(strings.size()), number);
  }
  return number;
}

Value AssertionDetail(Builder& b, const Inst* trap, std::vector<std::string>& strings) {
  Value text = b.Shl(NumberString(b, trap->operands[0], strings), kAssertionTextShift);
  Value file = b.Shl(NumberString(b, trap->operands[1], strings), kAssertionFileShift);
  return b.Or(b.Resize(trap->operands[2], 64), b.Or(text, file));
}

}  // namespace

void CheckTraps(ir::Function& function, Kernel& kernel, Stopping& stopping, bool is_checked) {
  TrapAtIdleLoops(function);
  if (is_checked) SeparateTraps(function);
  std::map<std::tuple<Trap::Kind, uint32_t, std::vector<std::string>>, uint32_t> numbers;
  std::vector<Block*> dead_ends;
  Builder b(function);
  for (Block* block : function.blocks) {
    const Inst* trap = block->terminator();
    if (trap->op != Op::kUnreachable) continue;
    const auto kind = static_cast<Trap::Kind>(trap->immediate);
    if (kind == Trap::Kind::kUnreachable && !is_checked) continue;
    uint32_t location = trap->location;
    if (location == 0 && block->predecessors.size() == 1)
      location = block->predecessors[0]->terminator()->location;
    block->insts.pop_back();
    b.set_block(block);
    std::vector<std::string> strings;
    Value detail = kind == Trap::Kind::kAssertion ? AssertionDetail(b, trap, strings) : b.U64(0);
    const auto [entry, is_new] =
        numbers.try_emplace({kind, location, strings}, kernel.traps.size());
    if (is_new) kernel.traps.push_back({kind, function.module.locations[location], strings});
    stopping.Require(b, b.Bool(false), kTrapFault | entry->second, detail);
    b.Return();
    dead_ends.push_back(block);
  }
  if (is_checked && !dead_ends.empty()) stopping.Rejoin(dead_ends);
}

}  // namespace clprintf2vk::checks
