#include "translator/quirks/flatten_branches.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "translator/ir/builder.h"
#include "translator/ir/cfg.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

/// Steps for each instruction and phi operand, after which the branches that are left stay. This
/// keeps the pass linear.
constexpr int64_t kEffort = 64;
/// Paths that part and meet many times can need more selects than their phis have operands.
constexpr size_t kMostSelectsPerOperand = 4;
/// Longer arms stay, because lavapipe 26.2 skips one that no lane takes.
constexpr size_t kMostInstsPerOperand = 4;
/// A switch is dense if its cases span at most this many values each.
constexpr uint64_t kMostValuesPerCase = 4;

struct ByIndex {
  bool operator()(const Block* a, const Block* b) const { return a->index < b->index; }
};
using Blocks = std::set<Block*, ByIndex>;

/// Blocks that are entered only from `fork`, hold no loop, and all lead to `join`.
struct Region {
  Block* fork = nullptr;
  Blocks arms{};
  Block* join = nullptr;

  bool Holds(Block* block) const { return block == fork || arms.contains(block); }
};

bool IsDeadEnd(const Block* block) {
  return block->insts.size() == 1 && block->terminator()->op == Op::kUnreachable;
}

bool MayAlwaysRun(const Inst* inst) {
  if (ir::IsTerminator(inst->op)) return !inst->block->successors.empty();
  return inst->op == Op::kPhi || (ir::IsArithmetic(inst->op) && !ir::IsDivision(inst->op));
}

Value Incoming(const Inst* phi, const Block* from) {
  const auto& predecessors = phi->block->predecessors;
  return phi->operands[std::ranges::find(predecessors, from) - predecessors.begin()];
}

/// Emits the selects that pick among a value for each successor of a block. A null value is one
/// that does not matter.
class Chooser {
 public:
  explicit Chooser(ir::Builder& b) : b_(b) {}

  Value Choose(const Block* block, const Values& choices) {
    const auto first = std::ranges::find_if(choices, [](Value v) { return v != nullptr; });
    const auto agrees = [&](Value v) { return v == nullptr || v == *first; };
    if (std::ranges::all_of(choices, agrees)) return first != choices.end() ? *first : nullptr;
    Value selector = block->terminator()->operands[0];
    if (block->terminator()->op == Op::kCondBranch) return Select(selector, choices[0], choices[1]);
    const auto [low, high] = std::ranges::minmax(block->cases, {}, &Block::Case::value);
    if (high.value - low.value < kMostValuesPerCase * block->cases.size())
      return ByBits(block, choices, low.value, std::bit_width(high.value - low.value));
    Value chosen = choices[0];
    for (const Block::Case& entry : block->cases)
      chosen = Select(Test(Op::kEq, selector, entry.value), choices[entry.successor], chosen);
    return chosen;
  }

  size_t select_count() const { return select_count_; }

 private:
  Value ByBits(const Block* block, const Values& choices, uint64_t low, unsigned bits) {
    Value index = Test(Op::kSub, block->terminator()->operands[0], low);
    Values table(size_t{1} << bits, choices[0]);
    for (const Block::Case& entry : block->cases)
      table[entry.value - low] = choices[entry.successor];
    for (unsigned bit = 0; bit < bits; ++bit) {
      Value is_set = Test(Op::kNe, Test(Op::kAnd, index, uint64_t{1} << bit), 0);
      for (size_t i = 0; i < table.size() / 2; ++i)
        table[i] = Select(is_set, table[2 * i + 1], table[2 * i]);
      table.resize(table.size() / 2);
    }
    return Select(Test(Op::kULe, index, ir::Mask(bits)), table[0], choices[0]);
  }

  /// Made once for all the phis that need it.
  Value Test(Op op, Value value, uint64_t constant) {
    Value& test = tests_[{op, value->id, constant}];
    if (test == nullptr) test = b_.Binary(op, value, constant);
    return test;
  }

  Value Select(Value condition, Value if_true, Value if_false) {
    if (if_true == nullptr) return if_false;
    if (if_false == nullptr || if_false == if_true) return if_true;
    ++select_count_;
    return b_.Select(condition, if_true, if_false);
  }

  ir::Builder& b_;
  std::map<std::tuple<Op, uint32_t, uint64_t>, Value> tests_;
  size_t select_count_ = 0;
};

/// Writes a region's straight-line code aside, and changes nothing until Commit.
class FlatCode {
 public:
  FlatCode(ir::Function& function, const ir::DominatorTree& tree, const Region& region,
           int64_t& effort)
      : b_(function), tree_(tree), region_(region), effort_(effort), chooser_(b_) {
    b_.set_block(function.NewBlock());
    b_.set_location(region.fork->terminator()->location);
  }

  /// Returns whether the code is complete, and worth having.
  bool Write() {
    for (Block* arm : region_.arms) {
      WritePhis(arm, tree_.parent(arm));
      for (Inst* inst : arm->insts) {
        if (inst->op == Op::kPhi || ir::IsTerminator(inst->op)) continue;
        Place(inst, ++inst_count_);
      }
    }
    WritePhis(region_.join, region_.fork);
    return effort_ > 0 && inst_count_ <= kMostInstsPerOperand * operand_count_ &&
           chooser_.select_count() <= kMostSelectsPerOperand * operand_count_;
  }

  void Commit() {
    Block* fork = region_.fork;
    Block* join = region_.join;
    for (const auto& [phi, value] : values_) {
      if (phi->block != join) phi->replacement = value;
    }
    for (Inst* phi : join->phis()) {
      Values incoming;
      for (size_t i = 0; i < phi->operands.size(); ++i) {
        if (!region_.Holds(join->predecessors[i])) incoming.push_back(phi->operands[i]);
      }
      incoming.push_back(values_.at(phi));
      b_.function().SetOperands(phi, incoming);
    }
    std::erase_if(join->predecessors, [&](Block* from) { return region_.Holds(from); });
    for (Block* arm : region_.arms) arm->successors.clear();
    fork->insts.pop_back();
    fork->successors.clear();
    fork->cases.clear();
    b_.set_block(fork);
    for (const auto& [rank, inst] : code_) b_.Append(inst);
    b_.Branch(join);
  }

 private:
  /// The ways from one block to a later one.
  struct Paths {
    /// The blocks that decide along which edge control arrives, last first.
    std::vector<const Block*> deciders;
    /// For each block on the way, the next decider. That may be the block itself.
    std::unordered_map<const Block*, const Block*> next;
  };

  Blocks Between(Block* top, Block* target) {
    Blocks found{top};
    for (std::vector<Block*> work{target}; !work.empty(); --effort_) {
      const Block* to = work.back();
      work.pop_back();
      for (Block* from : to->predecessors) {
        if (region_.Holds(from) && found.insert(from).second) work.push_back(from);
      }
    }
    return found;
  }

  Paths FindPaths(Block* top, Block* target) {
    Paths paths;
    // The target, and the blocks that only gather edges for it.
    std::unordered_set<const Block*> ends{target};
    const Blocks between = Between(top, target);
    for (const Block* block : std::views::reverse(between)) {
      const Block* next = nullptr;
      for (const Block* to : block->successors) {
        const Block* onward = ends.contains(to) ? block : paths.next[to];
        if (onward != nullptr) next = next == nullptr || next == onward ? onward : block;
      }
      paths.next[block] = next;
      if (next == block) paths.deciders.push_back(block);
      if (block->successors.size() == 1 && ends.contains(block->successors[0]) &&
          block->insts.size() == block->phis().size() + 1)
        ends.insert(block);
    }
    return paths;
  }

  void WritePhis(Block* block, Block* top) {
    if (block->phis().empty() || effort_ <= 0) return;
    Paths paths = FindPaths(top, block);
    for (Inst* phi : block->phis()) {
      if (effort_ <= 0) return;
      Value value = values_[phi] = ValueFrom(top, paths, phi);
      operand_count_ += phi->operands.size();
      // A select stands right after its last operand, so that few values are live at once.
      for (Inst* inst : b_.block()->insts) {
        size_t rank = 0;
        for (Value operand : inst->operands) rank = std::max(rank, Rank(operand));
        Place(inst, rank);
      }
      b_.block()->insts.clear();
      ranks_[phi] = Rank(value);
    }
  }

  /// Works backwards, to find for each block the value that `phi` gets if control is there.
  Value ValueFrom(const Block* top, Paths& paths, const Inst* phi) {
    std::unordered_map<const Block*, Value> outcomes;
    for (const Block* from : paths.deciders) {
      Values choices;
      for (const Block* to : from->successors) {
        Value outcome = to == phi->block ? Incoming(phi, from) : outcomes[paths.next[to]];
        const bool is_joined_there = to != phi->block && outcome != nullptr &&
                                     outcome->op == Op::kPhi && outcome->block == to;
        choices.push_back(is_joined_there ? Incoming(outcome, from) : outcome);
      }
      effort_ -= static_cast<int64_t>(choices.size() + from->cases.size());
      outcomes[from] = chooser_.Choose(from, choices);
    }
    return outcomes[paths.next[top]];
  }

  void Place(Inst* inst, size_t rank) {
    code_.emplace(rank, inst);
    ranks_[inst] = rank;
  }
  size_t Rank(Value value) { return ranks_[value]; }

  ir::Builder b_;
  const ir::DominatorTree& tree_;
  const Region& region_;
  int64_t& effort_;
  Chooser chooser_;
  std::multimap<size_t, Inst*> code_;        ///< By rank.
  std::unordered_map<Value, size_t> ranks_;  ///< 0 for what precedes the region.
  std::unordered_map<Inst*, Value> values_;  ///< Of the phis.
  size_t inst_count_ = 0;
  size_t operand_count_ = 0;
};

/// Takes in blocks in topological order, until all paths from `fork` have met.
std::optional<Region> FindRegion(Block* fork, int64_t& effort) {
  Region region{fork};
  Blocks ahead;
  for (Block* block = fork;;) {
    for (Block* to : block->successors) {
      if (to->index <= block->index) return std::nullopt;
      if (!IsDeadEnd(to)) ahead.insert(to);
    }
    if (ahead.empty() || std::ranges::all_of(block->successors, IsDeadEnd)) return std::nullopt;
    block = ahead.extract(ahead.begin()).value();
    if (ahead.empty()) {
      region.join = block;
      return region;
    }
    effort -= static_cast<int64_t>(block->insts.size() + block->predecessors.size());
    if (!std::ranges::all_of(block->insts, MayAlwaysRun) ||
        !std::ranges::all_of(block->predecessors, [&](Block* from) { return region.Holds(from); }))
      return std::nullopt;
    region.arms.insert(block);
  }
}

}  // namespace

void FlattenBranches(ir::Function& function) {
  int64_t effort = 0;
  function.ForEachInst([&](const Inst* inst) {
    effort += kEffort * static_cast<int64_t>(inst->op == Op::kPhi ? inst->operands.size() : 1);
  });
  const ir::DominatorTree tree(function);
  for (Block* block : function.blocks) {
    if (block->successors.size() < 2 || effort <= 0) continue;
    const std::optional<Region> region = FindRegion(block, effort);
    if (!region) continue;
    FlatCode code(function, tree, *region, effort);
    if (code.Write()) code.Commit();
  }
  ir::SortBlocks(function);
  ir::ResolveOperands(function);
}

}  // namespace clprintf2vk
