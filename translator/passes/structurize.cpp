// The blocks are laid out in topological order, each loop standing as one node. A jump only notes
// its target in the `next` selector and falls through, and the set of targets that may be noted at
// each point is known: the pending set. A node runs under `if (next == node)`, unless it is the
// only one pending. Nodes nest inside their dominator's `if`, which keeps the pending sets small,
// so that in ordinary code the selector is never tested and dies.

#include "translator/passes/structurize.h"

#include <algorithm>
#include <set>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"
#include "translator/ir/share_slots.h"
#include "translator/ir/ssa.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Loop;
using ir::Op;
using ir::Value;

/// Deeper selections are chained instead of nested. With one more for each loop, this stays under
/// the limit on nesting: see ir::kMaxLoopDepth.
constexpr int kMaxSelectionDepth = 20;
/// Regions with more blocks are nested one deep at most. spirv-val and the layer take time that
/// grows with the square of a construct's size, once for each construct.
constexpr uint32_t kMaxNestedBlocks = 150;
/// A loop's later exits wait for the end of the iteration and leave together. Every value that
/// outlives the loop takes a phi operand for each break, and each exit may bring values of its own.
constexpr int kMaxBreaks = 16;

/// Blocks by index, and so in topological order.
using Targets = std::set<uint32_t>;

/// A switch's default is often an empty unreachable block. As an exit it would put all later code
/// under a selector.
void DropEdgesToUnreachable(ir::Function& function) {
  const auto is_dead_end = [](const Block* block) {
    return block->insts.size() == 1 && block->terminator()->op == Op::kUnreachable;
  };
  for (Block* block : function.blocks) {
    Block::List<Block*>& successors = block->successors;
    if (successors.size() < 2) continue;
    if (block->terminator()->op == Op::kCondBranch) {
      const auto dead = std::ranges::find_if(successors, is_dead_end);
      if (dead == successors.end()) continue;
      successors.erase(dead);
      function.ChangeOp(block->terminator(), Op::kBranch);
    } else if (is_dead_end(successors[0])) {
      const auto last = static_cast<uint32_t>(successors.size() - 1);
      successors[0] = successors[last];
      successors.pop_back();
      std::erase_if(block->cases,
                    [&](const Block::Case& entry) { return entry.successor == last; });
    }
  }
}

void MergeExits(ir::Function& function, uint32_t result_slot) {
  ir::Builder b(function);
  Block* exit = function.NewBlock();
  for (Block* block : function.blocks) {
    if (!block->successors.empty()) continue;
    const Inst* terminator = block->terminator();
    block->insts.pop_back();
    b.set_block(block);
    if (!terminator->operands.empty()) b.WriteSlot(result_slot, terminator->operands[0]);
    b.Branch(exit);
  }
  b.Start(exit);
  ir::Values results;
  if (!function.result_bits.empty())
    results.push_back(b.ReadSlot(result_slot, function.result_bits[0]));
  b.Return(results);
}

class Structurizer {
 public:
  Structurizer(ir::Function& function, uint32_t next_slot)
      : function_(function),
        b_(function),
        next_slot_(next_slot),
        tree_(function),
        loops_(function),
        owned_by_block_(function.blocks.size()),
        owned_by_loop_(function.blocks.size()) {
    for (const Block* block : function.blocks) {
      if (const Block* dominator = tree_.parent(block)) Own(block, dominator);
    }
    old_ = std::exchange(function.blocks, {});
  }

  void Run() {
    b_.Start(function_.NewBlock());
    Sequence({0}, {0}, {});
  }

 private:
  struct Breaks {
    Block* merge = nullptr;
    Targets targets;
    int left = kMaxBreaks;
  };

  /// Where code is being emitted.
  struct Context {
    const Loop* loop = nullptr;
    Breaks* breaks = nullptr;
    int depth = 0;

    Context Deeper() const { return {loop, breaks, depth + 1}; }
  };

  /// Whether all that `node` owns goes inside a new selection, rather than after it.
  bool MayNest(const Block* node, const Context& context) const {
    return context.depth == 0 ||
           (context.depth < kMaxSelectionDepth && tree_.size(node) <= kMaxNestedBlocks);
  }

  bool IsHeader(const Block* block) const {
    return loops_.LoopOf(block) != nullptr && loops_.LoopOf(block)->header == block;
  }

  /// A block that its dominator reaches only by leaving loops belongs to the outermost of them.
  void Own(const Block* block, const Block* dominator) {
    const Loop* level = IsHeader(block) ? loops_.LoopOf(block)->parent : loops_.LoopOf(block);
    const Loop* left = loops_.LoopOf(dominator);
    if (left == level) {
      owned_by_block_[dominator->index].insert(block->index);
      return;
    }
    while (left->parent != level) left = left->parent;
    owned_by_loop_[left->header->index].insert(block->index);
  }

  /// Emits `queue` and all that it owns. Returns what is pending afterwards; if that is nothing,
  /// the current block is already ended.
  Targets Sequence(Targets queue, Targets pending, const Context& context) {
    while (!queue.empty()) {
      const uint32_t node = queue.extract(queue.begin()).value();
      pending.erase(node);
      if (pending.empty()) {
        pending = Node(node, queue, context);
        continue;
      }
      const Context inner = context.Deeper();
      const auto guarded = [&] {
        return MayNest(old_[node], context) ? Sequence({node}, {node}, inner)
                                            : Node(node, queue, inner);
      };
      pending.merge(Selection(b_.Eq(Next(), node), guarded, nullptr));
    }
    return pending;
  }

  /// Emits one node, and adds to `queue` what it owns and has not nested.
  Targets Node(uint32_t node, Targets& queue, const Context& context) {
    return BreakOut(
        IsHeader(old_[node]) ? LoopNode(node, queue, context) : BlockNode(node, queue, context),
        context);
  }

  Targets LoopNode(uint32_t node, Targets& queue, const Context& context) {
    Block* header = function_.NewBlock();
    header->merge = function_.NewBlock();
    header->continue_target = function_.NewBlock();
    Enter(header);
    Enter(function_.NewBlock());

    Breaks breaks{header->merge};
    const Context inner{loops_.LoopOf(old_[node]), &breaks, context.depth};
    Targets body;
    Targets pending = BreakOut(BlockNode(node, body, inner), inner);
    pending = Sequence(std::move(body), std::move(pending), inner);
    // One more break, for all the exits that have waited.
    ++breaks.left;
    BreakOut(std::move(pending), inner);
    Enter(header->continue_target);
    b_.Branch(header);

    b_.Start(header->merge);
    if (breaks.targets.empty()) b_.Emit(Op::kUnreachable, 0, {});
    queue.merge(owned_by_loop_[node]);
    return std::move(breaks.targets);
  }

  Targets BlockNode(uint32_t node, Targets& queue, const Context& context) {
    const Block* block = old_[node];
    for (Inst* inst : block->insts) {
      if (inst->op == Op::kReturn || !ir::IsTerminator(inst->op)) b_.Append(inst);
    }
    Targets& owned = owned_by_block_[node];
    const auto is_arm = [&](const Block* to) {
      const auto is_forward = [&](const Block* from) { return from->index < to->index; };
      return owned.contains(to->index) && MayNest(to, context) &&
             std::ranges::count_if(to->predecessors, is_forward) == 1;
    };
    const auto stays = [&](const Block* to) { return loops_.Contains(context.loop, to); };
    const bool nests = block->terminator()->op == Op::kCondBranch &&
                       std::ranges::all_of(block->successors, stays) &&
                       std::ranges::any_of(block->successors, is_arm);
    Targets pending;
    if (nests) {
      const auto arm = [&](size_t i) -> Targets {
        const uint32_t to = block->successors[i]->index;
        if (!is_arm(block->successors[i])) {
          b_.WriteSlot(next_slot_, b_.U32(to));
          return {to};
        }
        owned.erase(to);
        return Sequence({to}, {to}, context.Deeper());
      };
      pending = Selection(
          block->terminator()->operands[0], [&] { return arm(0); }, [&] { return arm(1); });
    } else if (!block->successors.empty()) {
      b_.WriteSlot(next_slot_, Chosen(block));
      for (const Block* to : block->successors) pending.insert(to->index);
    }
    queue.merge(owned);
    return pending;
  }

  /// The index of the successor that `block` takes.
  Value Chosen(const Block* block) {
    const auto target = [&](size_t i) { return b_.U32(block->successors[i]->index); };
    const Inst* terminator = block->terminator();
    if (terminator->op == Op::kCondBranch)
      return b_.Select(terminator->operands[0], target(0), target(1));
    Value chosen = target(0);
    for (const Block::Case& entry : block->cases) {
      chosen =
          b_.Select(b_.Eq(terminator->operands[0], entry.value), target(entry.successor), chosen);
    }
    return chosen;
  }

  /// Leaves the loop if the pending target lies outside it. Returns the others.
  Targets BreakOut(Targets pending, const Context& context) {
    if (context.loop == nullptr || context.breaks->left == 0) return pending;
    Targets outside;
    std::erase_if(pending, [&](uint32_t to) {
      return !loops_.Contains(context.loop, old_[to]) && outside.insert(to).second;
    });
    if (outside.empty()) return pending;
    --context.breaks->left;
    context.breaks->targets.insert(outside.begin(), outside.end());
    const auto leave = [&] {
      b_.Branch(context.breaks->merge);
      return Targets{};
    };
    if (pending.empty()) return leave();
    Value leaves = b_.Bool(false);
    for (const uint32_t to : outside) leaves = b_.Or(leaves, b_.Eq(Next(), to));
    Selection(leaves, leave, nullptr);
    return pending;
  }

  /// An arm returns what it leaves pending. Without `otherwise` the selection can be skipped.
  Targets Selection(Value condition, const std::function<Targets()>& then,
                    const std::function<Targets()>& otherwise) {
    Block* merge = b_.block()->merge = function_.NewBlock();
    Block* arms[] = {function_.NewBlock(), otherwise ? function_.NewBlock() : merge};
    b_.CondBranch(condition, arms[0], arms[1]);
    Targets pending;
    for (size_t i = 0; i < 2 && arms[i] != merge; ++i) {
      b_.Start(arms[i]);
      Targets left = i == 0 ? then() : otherwise();
      if (!left.empty()) b_.Branch(merge);
      if (left.size() > pending.size()) pending.swap(left);
      pending.merge(left);
    }
    b_.Start(merge);
    if (merge->predecessors.empty()) b_.Emit(Op::kUnreachable, 0, {});
    return pending;
  }

  void Enter(Block* block) {
    b_.Branch(block);
    b_.Start(block);
  }
  Value Next() { return b_.ReadSlot(next_slot_, 32); }

  ir::Function& function_;
  ir::Builder b_;
  uint32_t next_slot_;
  ir::DominatorTree tree_;
  ir::LoopForest loops_;
  std::vector<Block*> old_;
  std::vector<Targets> owned_by_block_;
  std::vector<Targets> owned_by_loop_;  ///< By the index of its header.
};

}  // namespace

void Structurize(ir::Function& function) {
  DropEdgesToUnreachable(function);
  ir::SortBlocks(function);
  const uint32_t result_slot = DemotePhisToSharedSlots(function);
  MergeExits(function, result_slot);
  ir::SortBlocks(function);
  Structurizer(function, result_slot + 1).Run();
  function.is_structured = true;
  ir::DemoteStrandedValues(function, result_slot + 2);
  ir::BuildSsa(function);
}

}  // namespace clprintf2vk
