#include "translator/ir/frontiers.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace clprintf2vk::ir {
namespace {

constexpr uint32_t kTaken = std::numeric_limits<uint32_t>::max();

}  // namespace

Frontiers::Frontiers(const DominatorTree& tree) : tree_(tree), is_join_(tree.preorder().size()) {
  for (const Block* from : tree.preorder()) {
    first_edges_.push_back(targets_.size());
    for (Block* to : from->successors) {
      if (tree.parent(to) != from && tree.parent(to) != nullptr) targets_.push_back(to);
    }
  }
  first_edges_.push_back(targets_.size());
  reaches_.assign(2 * std::bit_ceil(targets_.size()), kTaken);
  for (size_t edge = 0; edge < targets_.size(); ++edge) PutEdge(edge);
}

std::vector<Block*> Frontiers::JoinsOf(const std::vector<Block*>& writers) {
  const size_t width = reaches_.size() / 2;
  for (const Block* writer : writers) TakeEdges(writer, 1, 0, width);
  std::vector<Block*> joins;
  for (size_t done = 0; done != taken_.size();) {
    Block* join = targets_[taken_[done++]];
    if (is_join_[join->index]) continue;
    is_join_[join->index] = true;
    TakeEdges(joins.emplace_back(join), 1, 0, width);
  }
  for (const size_t edge : taken_) {
    is_join_[targets_[edge]->index] = false;
    PutEdge(edge);
  }
  taken_.clear();
  return joins;
}

void Frontiers::TakeEdges(const Block* block, size_t node, size_t first, size_t width) {
  const uint32_t position = tree_.position(block);
  if (reaches_[node] >= position || first + width <= first_edges_[position] ||
      first >= first_edges_[position + tree_.size(block)]) {
    return;
  }
  if (width == 1) return SetReach(taken_.emplace_back(first), kTaken);
  TakeEdges(block, 2 * node, first, width / 2);
  TakeEdges(block, 2 * node + 1, first + width / 2, width / 2);
}

void Frontiers::PutEdge(size_t edge) {
  SetReach(edge, tree_.position(tree_.parent(targets_[edge])));
}

void Frontiers::SetReach(size_t edge, uint32_t reach) {
  for (size_t node = reaches_.size() / 2 + edge; node != 0 && reaches_[node] != reach; node /= 2) {
    reaches_[node] = reach;
    reach = std::min(reach, reaches_[node ^ 1]);
  }
}

}  // namespace clprintf2vk::ir
