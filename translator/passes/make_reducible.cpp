#include "translator/passes/make_reducible.h"

#include <algorithm>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/share_slots.h"
#include "translator/ir/ssa.h"
#include "translator/passes/split_wide_joins.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using Blocks = std::vector<Block*>;

bool IsReducible(const ir::Function& function) {
  const ir::DominatorTree tree(function);
  return std::ranges::all_of(function.blocks, [&](const Block* from) {
    return std::ranges::all_of(from->successors, [&](const Block* to) {
      return to->index > from->index || tree.Dominates(to, from);
    });
  });
}

class Reducer {
 public:
  Reducer(ir::Function& function, uint32_t next_slot)
      : function_(function), b_(function), next_slot_(next_slot) {}

  /// Treats the cycles that lie wholly within `region`, and then those within each of them.
  void Reduce(const Blocks& region, uint32_t depth) {
    for (Blocks& cycle : Cycles(region)) {
      if (depth == ir::kMaxLoopDepth) ir::FailLoopsTooDeep();
      const uint32_t inside = Mark(cycle);
      Blocks entries;
      for (Block* block : cycle) {
        const auto is_outside = [&](const Block* from) { return marks_[from->index] != inside; };
        if (std::ranges::any_of(block->predecessors, is_outside)) entries.push_back(block);
      }
      if (entries.size() == 1) {
        std::erase(cycle, entries[0]);
      } else {
        AddHeader(entries, inside);
      }
      Reduce(cycle, depth + 1);
    }
  }

 private:
  /// Gives the blocks a mark that no others have.
  uint32_t Mark(const Blocks& blocks) {
    marks_.resize(function_.blocks.size());
    for (const Block* block : blocks) marks_[block->index] = next_mark_;
    return next_mark_++;
  }

  /// The strongly connected components of more than one block, by Kosaraju's two searches.
  std::vector<Blocks> Cycles(const Blocks& region) {
    const uint32_t unseen = Mark(region);
    const uint32_t seen = next_mark_++;
    const uint32_t taken = next_mark_++;
    const auto claim = [&](const Block* block, uint32_t from, uint32_t to) {
      return marks_[block->index] == from && (marks_[block->index] = to) != 0;
    };
    Blocks postorder;
    std::vector<std::pair<Block*, size_t>> stack;
    for (Block* root : region) {
      if (claim(root, unseen, seen)) stack.emplace_back(root, 0);
      while (!stack.empty()) {
        auto& [block, next] = stack.back();
        if (next == block->successors.size()) {
          postorder.push_back(block);
          stack.pop_back();
        } else if (Block* to = block->successors[next++]; claim(to, unseen, seen)) {
          stack.emplace_back(to, 0);
        }
      }
    }
    std::vector<Blocks> cycles;
    std::ranges::reverse(postorder);
    for (Block* root : postorder) {
      if (!claim(root, seen, taken)) continue;
      Blocks component{root};
      for (size_t done = 0; done != component.size();) {
        for (Block* from : component[done++]->predecessors) {
          if (claim(from, seen, taken)) component.push_back(from);
        }
      }
      if (component.size() > 1) cycles.push_back(std::move(component));
    }
    return cycles;
  }

  /// Sends every edge into an entry through a new header. The edges from inside and from outside
  /// set the selector in separate blocks, so that only the header is entered from outside.
  void AddHeader(const Blocks& entries, uint32_t inside) {
    const uint32_t slot = next_slot_++;
    Block* header = function_.NewBlock();
    std::vector<std::pair<uint64_t, Block*>> cases;
    for (Block* entry : entries) {
      Block* setters[2] = {};
      for (Block* from : std::exchange(entry->predecessors, {})) {
        Block*& setter = setters[marks_[from->index] == inside ? 1 : 0];
        if (setter == nullptr) {
          b_.Start(setter = function_.NewBlock());
          b_.WriteSlot(slot, b_.U32(cases.size()));
          b_.Branch(header);
        }
        *std::ranges::find(from->successors, entry) = setter;
        setter->predecessors.push_back(from);
      }
      cases.emplace_back(cases.size(), entry);
    }
    b_.Start(header);
    b_.Switch(b_.ReadSlot(slot, 32), entries[0], cases);
  }

  ir::Function& function_;
  ir::Builder b_;
  uint32_t next_slot_;
  std::vector<uint32_t> marks_;
  uint32_t next_mark_ = 1;
};

}  // namespace

void MakeReducible(ir::Function& function) {
  if (IsReducible(function)) return;
  const uint32_t first_slot = DemotePhisToSharedSlots(function);
  const auto selector_limit = static_cast<uint32_t>(first_slot + function.blocks.size());
  Reducer(function, first_slot).Reduce(Blocks(function.blocks), 0);
  ir::SortBlocks(function);
  SplitWideJoins(function);
  ir::DemoteStrandedValues(function, selector_limit);
  ir::BuildSsa(function);
}

}  // namespace clprintf2vk
