#include "translator/ir/edit_edges.h"

#include <algorithm>

namespace clprintf2vk::ir {

void LeaveUnless(Builder& b, const LoopFacts& facts, Block* end,
                 const std::function<Value()>& goes_on) {
  if (facts.test != nullptr) {
    Value& condition = facts.test->terminator()->operands[0];
    b.EmitAtEnd(facts.test, [&] {
      condition =
          facts.stays_if_true ? b.And(condition, goes_on()) : b.Or(condition, b.Not(goes_on()));
    });
    return;
  }
  Block* header = facts.loop->header;
  for (Block* latch : facts.latches) {
    // It takes the latch's place among the header's predecessors, which keeps the phis right.
    Block* test = b.function().NewBlock();
    std::ranges::replace(latch->successors, header, test);
    std::ranges::replace(header->predecessors, latch, test);
    test->predecessors = {latch};
    b.Start(test);
    b.Emit(Op::kCondBranch, 0, {goes_on()});
    test->successors = {header, end};
    end->predecessors.push_back(test);
  }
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
