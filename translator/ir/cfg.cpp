#include "translator/ir/cfg.h"

#include <algorithm>
#include <optional>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::ir {
namespace {

void KeepPredecessors(Block* block, const std::vector<bool>& keep) {
  const auto compact = [&](auto& items) {
    size_t kept = 0;
    for (size_t i = 0; i < keep.size(); ++i) {
      if (keep[i]) items[kept++] = items[i];
    }
    return kept;
  };
  for (Inst* phi : block->phis()) phi->operands = phi->operands.first(compact(phi->operands));
  block->predecessors.resize(compact(block->predecessors));
}

/// A block's place in the dominator tree, by index. The first block, and any that cannot be
/// reached, has depth zero.
struct Ancestry {
  uint32_t parent = 0;
  /// A farther ancestor, spaced as in a skew-binary list, so that a climb takes logarithmic time.
  uint32_t jump = 0;
  uint32_t depth = 0;
};

/// The iteration of Cooper, Harvey and Kennedy.
std::vector<Ancestry> FindDominators(const std::vector<Block*>& blocks) {
  std::vector<Ancestry> tree(blocks.size());
  const auto meet = [&](uint32_t a, uint32_t b) {
    while (a != b) {
      if (a < b) std::swap(a, b);
      a = tree[a].jump >= b ? tree[a].jump : tree[a].parent;
    }
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : blocks) {
      std::optional<uint32_t> common;
      for (const Block* from : block->predecessors) {
        if (from->index == 0 || tree[from->index].depth != 0) {
          common = meet(common.value_or(from->index), from->index);
        }
      }
      if (!common) continue;
      Ancestry& own = tree[block->index];
      changed |= own.depth == 0 || own.parent != *common;
      const Ancestry& parent = tree[*common];
      const Ancestry& above = tree[parent.jump];
      const bool doubles = parent.depth - above.depth == above.depth - tree[above.jump].depth;
      own = {*common, doubles ? above.jump : *common, parent.depth + 1};
    }
  }
  return tree;
}

}  // namespace

void SortBlocks(Function& function) {
  const std::vector<Block*> order = ReversePostorder(
      function.blocks[0], function.blocks.size(),
      [](Block* block) -> const auto& { return block->successors; },
      [](Block* block) { return block->index; });

  std::vector<bool> reachable(function.blocks.size());
  std::vector<uint32_t> live_edges(function.blocks.size());
  for (const Block* block : order) {
    reachable[block->index] = true;
    for (const Block* successor : block->successors) ++live_edges[successor->index];
  }
  for (Block* block : order) {
    if (live_edges[block->index] == block->predecessors.size()) continue;
    std::vector<bool> keep;
    keep.reserve(block->predecessors.size());
    for (const Block* from : block->predecessors) {
      keep.push_back(reachable[from->index] &&
                     std::ranges::find(from->successors, block) != from->successors.end());
    }
    KeepPredecessors(block, keep);
  }
  function.blocks.clear();
  for (Block* block : order) function.AppendBlock(block);
}

DominatorTree::DominatorTree(const std::vector<Block*>& blocks)
    : parents_(blocks.size()),
      entry_(blocks.size()),
      size_(blocks.size(), 1),
      preorder_(blocks.size()) {
  const std::vector<Ancestry> ancestries = FindDominators(blocks);
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (ancestries[i].depth != 0) parents_[i] = blocks[ancestries[i].parent];
  }
  for (size_t i = blocks.size(); i-- > 1;) {
    if (parents_[i] != nullptr) size_[parents_[i]->index] += size_[i];
  }
  std::vector<uint32_t> next_child(blocks.size());
  uint32_t next_root = 0;
  for (size_t i = 0; i < blocks.size(); ++i) {
    uint32_t& next = parents_[i] != nullptr ? next_child[parents_[i]->index] : next_root;
    entry_[i] = next;
    next += size_[i];
    next_child[i] = entry_[i] + 1;
    preorder_[entry_[i]] = blocks[i];
  }
}

void FailLoopsTooDeep() {
  Fail(ErrorCode::kLimitExceeded, "loops are nested deeper than the limit of {}", kMaxLoopDepth);
}

LoopForest::LoopForest(const Function& function) : innermost_(function.blocks.size()) {
  // Inner headers come later in the order, so walking backwards finds inner loops first.
  for (size_t i = function.blocks.size(); i-- > 0;) {
    Block* header = function.blocks[i];
    std::vector<Block*> work;
    for (Block* from : header->predecessors) {
      if (from->index >= i) work.push_back(from);
    }
    if (work.empty()) continue;
    Loop* loop = &loops_.emplace_front(Loop{.header = header});
    innermost_[i] = loop;
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (Loop* inner = innermost_[block->index]) {
        for (uint32_t climbed = 0; inner->parent != nullptr; inner = inner->parent) {
          if (++climbed > kMaxLoopDepth) FailLoopsTooDeep();
        }
        if (inner == loop) continue;
        inner->parent = loop;
        block = inner->header;
      } else {
        innermost_[block->index] = loop;
      }
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
  for (Loop& loop : loops_) {
    loop.depth = loop.parent != nullptr ? loop.parent->depth + 1 : 1;
    if (loop.depth > kMaxLoopDepth) FailLoopsTooDeep();
  }
}

bool LoopForest::Contains(const Loop* loop, const Block* block) const {
  if (loop == nullptr) return true;
  const Loop* around = LoopOf(block);
  while (around != nullptr && around->depth > loop->depth) around = around->parent;
  return around == loop;
}

}  // namespace clprintf2vk::ir
