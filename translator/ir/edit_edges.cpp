#include "translator/ir/edit_edges.h"

#include <algorithm>

namespace clprintf2vk::ir {

void EmitOnEdge(Builder& builder, Block* from, Block* to, const std::function<void()>& emit) {
  Block* first = builder.function().NewBlock();
  std::ranges::replace(from->successors, to, first);
  first->predecessors.push_back(from);
  builder.Start(first);
  emit();
  builder.Emit(Op::kBranch, 0, {});
  builder.block()->successors.push_back(to);
  std::ranges::replace(to->predecessors, from, builder.block());
}

void StartAtReturns(Builder& builder, Block* end) {
  for (Block* block : builder.function().blocks) {
    if (block->terminator()->op != Op::kReturn) continue;
    block->insts.pop_back();
    builder.set_block(block);
    builder.Branch(end);
  }
  builder.Start(end);
}

}  // namespace clprintf2vk::ir
