#pragma once

#include <vector>

#include "translator/ir/cfg.h"

namespace clprintf2vk::ir {

/// Finds iterated dominance frontiers in time that follows the size of the answer. A table of each
/// block's own frontier would grow with the square of the blocks where many jumps cross.
class Frontiers {
 public:
  explicit Frontiers(const DominatorTree& tree);

  /// The blocks where a value that is written in `writers` can meet another.
  std::vector<Block*> JoinsOf(const std::vector<Block*>& writers);

 private:
  /// Takes the edges below `node`, which covers `width` of them from `first`, that leave the part
  /// of the graph that `block` dominates.
  void TakeEdges(const Block* block, size_t node, size_t first, size_t width);
  /// Makes an edge one that can be taken.
  void PutEdge(size_t edge);
  void SetReach(size_t edge, uint32_t reach);

  const DominatorTree& tree_;
  /// The edges that do not come from their target's dominator, by their source in preorder.
  std::vector<Block*> targets_;
  std::vector<size_t> first_edges_;  ///< By preorder position.
  /// A binary heap layout over the edges. A leaf is the position of the target's dominator, and any
  /// other node is the least of its two children.
  std::vector<uint32_t> reaches_;
  std::vector<size_t> taken_;
  std::vector<bool> is_join_;
};

}  // namespace clprintf2vk::ir
