#pragma once

#include <deque>
#include <vector>

#include "translator/ir/module.h"

namespace clprintf2vk::ir {

/// The nodes reachable from `entry` in reverse postorder, with a node's first successor first.
/// `successors` gives a node's successors, and nodes are numbered below `count` by `index`.
template <typename Node, typename Successors, typename Index>
std::vector<Node> ReversePostorder(Node entry, size_t count, Successors successors, Index index) {
  std::vector<Node> order;
  std::vector<bool> seen(count);
  std::vector<std::pair<Node, size_t>> stack{{entry, successors(entry).size()}};
  seen[index(entry)] = true;
  while (!stack.empty()) {
    auto& [node, left] = stack.back();
    if (left == 0) {
      order.push_back(node);
      stack.pop_back();
      continue;
    }
    const Node next = successors(node)[--left];
    if (!seen[index(next)]) {
      seen[index(next)] = true;
      stack.emplace_back(next, successors(next).size());
    }
  }
  return {order.rbegin(), order.rend()};
}

/// Puts the blocks in reverse postorder. Drops those that cannot be reached, and the predecessors
/// and phi operands of edges that no longer exist.
void SortBlocks(Function& function);

/// Valid until the function's blocks or edges change. A block with no predecessor, other than the
/// first, has no dominator and dominates nothing but itself.
class DominatorTree {
 public:
  explicit DominatorTree(const Function& function) : DominatorTree(function.blocks) {}
  /// Reads only the blocks' indices and predecessors.
  explicit DominatorTree(const std::vector<Block*>& blocks);

  Block* parent(const Block* block) const { return parents_[block->index]; }
  bool Dominates(const Block* a, const Block* b) const {
    return entry_[b->index] - entry_[a->index] < size_[a->index];
  }
  /// How many blocks it dominates, itself included.
  uint32_t size(const Block* block) const { return size_[block->index]; }
  /// Where it stands in the preorder.
  uint32_t position(const Block* block) const { return entry_[block->index]; }
  /// Each block is followed by all those that it dominates.
  const std::vector<Block*>& preorder() const { return preorder_; }

 private:
  std::vector<Block*> parents_;
  std::vector<uint32_t> entry_;
  std::vector<uint32_t> size_;
  std::vector<Block*> preorder_;
};

/// SPIR-V's own limit on nesting is 1023, but a driver may go wrong far sooner. Loops and
/// selections together stay under 80 on every target, which all the tested ones handle.
inline constexpr uint32_t kMaxLoopDepth = 48;
[[noreturn]] void FailLoopsTooDeep();

struct Loop {
  Block* header = nullptr;
  Loop* parent = nullptr;
  uint32_t depth = 0;
};

/// The natural loops of a function whose control flow is reducible.
class LoopForest {
 public:
  explicit LoopForest(const Function& function);

  /// The innermost loop around `block`, or null.
  const Loop* LoopOf(const Block* block) const { return innermost_[block->index]; }
  /// A null loop stands for the whole function.
  bool Contains(const Loop* loop, const Block* block) const;

 private:
  std::deque<Loop> loops_;
  std::vector<Loop*> innermost_;
};

}  // namespace clprintf2vk::ir
