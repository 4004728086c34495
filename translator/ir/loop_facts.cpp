#include "translator/ir/loop_facts.h"

#include <algorithm>
#include <unordered_map>

namespace clprintf2vk::ir {
namespace {

constexpr uint32_t kMaxShortLaps = 256;

/// A phi of a loop's header that each lap advances by a constant, or shrinks.
struct Counter {
  Value phi = nullptr;
  Value start = nullptr;  ///< Null if the loop is entered with different values.
  uint64_t step = 0;
  Value shrunk = nullptr;  ///< Its next value, if it shrinks.
};

/// Whether repeating it takes any number to 0, or with an arithmetic shift perhaps to -1.
bool Shrinks(Value value) {
  const bool shifts = value->op == Op::kLShr || value->op == Op::kAShr;
  const bool divides = value->op == Op::kUDiv || value->op == Op::kSDiv;
  if (!(shifts || divides) || !value->operands[1]->is_constant()) return false;
  const uint64_t amount = value->operands[1]->immediate;
  return shifts ? amount > 0 && amount < value->bits : amount > 1 && amount < SignBit(value->bits);
}

bool AddsConstant(Value value) {
  return (value->op == Op::kAdd || value->op == Op::kPtrAdd) && value->operands[1]->is_constant();
}

bool IsSameStep(Value a, Value b) {
  return (a->op == b->op || (AddsConstant(a) && AddsConstant(b))) &&
         a->operands[1]->immediate == b->operands[1]->immediate;
}

std::optional<Counter> AsCounter(Value phi, const Block* header) {
  if (phi->op != Op::kPhi || phi->block != header) return std::nullopt;
  std::optional<Value> start;
  Value next = nullptr;
  for (size_t i = 0; i < phi->operands.size(); ++i) {
    Value incoming = phi->operands[i];
    if (header->predecessors[i]->index < header->index) {
      start = start.value_or(incoming) == incoming ? incoming : nullptr;
      continue;
    }
    if (!(AddsConstant(incoming) || Shrinks(incoming)) || incoming->operands[0] != phi)
      return std::nullopt;
    if (next != nullptr && !IsSameStep(next, incoming)) return std::nullopt;
    next = incoming;
  }
  Counter counter{phi, start.value_or(nullptr)};
  if (next != nullptr && Shrinks(next)) counter.shrunk = next;
  if (next != nullptr && AddsConstant(next)) counter.step = next->operands[1]->immediate;
  return counter;
}

bool IsNegation(Value condition) {
  return condition->op == Op::kXor && condition->operands[1]->is(1);
}

bool IsSigned(Op compare) { return compare == Op::kSLt || compare == Op::kSLe; }

/// A comparison of a counter, plus `lead`, with a value that the loop does not change.
struct CounterTest {
  Counter counter;
  uint64_t lead = 0;
  Value bound = nullptr;
  Op compare = Op::kEq;
  bool counter_is_first = true;
  bool stays_if_true = true;

  bool Stays(uint64_t tested, uint64_t limit) const {
    const uint64_t flip = IsSigned(compare) ? SignBit(bound->bits) : 0;
    const uint64_t a = ((counter_is_first ? tested : limit) ^ flip) & Mask(bound->bits);
    const uint64_t b = ((counter_is_first ? limit : tested) ^ flip) & Mask(bound->bits);
    switch (compare) {
      case Op::kEq: return (a == b) == stays_if_true;
      case Op::kNe: return (a != b) == stays_if_true;
      case Op::kULt:
      case Op::kSLt: return (a < b) == stays_if_true;
      default: return (a <= b) == stays_if_true;
    }
  }

  bool IsFinite() const {
    if (counter.shrunk != nullptr) {
      return bound->is_constant() && !Stays(lead, bound->immediate) &&
             (counter.shrunk->op != Op::kAShr || !Stays(lead - 1, bound->immediate));
    }
    // An odd step takes the counter through every value, so it is enough that one of them leaves.
    if (counter.step % 2 == 0) return false;
    if (!bound->is_constant()) return !Stays(0, 0);
    const uint64_t limit = bound->immediate;
    return !Stays(limit - 1, limit) || !Stays(limit, limit) || !Stays(limit + 1, limit);
  }

  std::optional<LoopFacts::ShortCount> Count() const {
    if (counter.shrunk != nullptr || counter.start == nullptr || !counter.start->is_constant() ||
        !bound->is_constant())
      return std::nullopt;
    uint64_t value = counter.start->immediate;
    Range values{value, value};
    for (uint32_t lap = 0; lap <= kMaxShortLaps; ++lap) {
      if (!Stays(value + lead, bound->immediate)) return {{counter.phi, values, lap + 1}};
      value = (value + counter.step) & Mask(bound->bits);
      values = {std::min(values.low, value), std::max(values.high, value)};
    }
    return std::nullopt;
  }
};

std::optional<CounterTest> AsCounterTest(Value condition, bool stays_if_true, const Loop* loop,
                                         const LoopForest& loops) {
  // A further reason to leave makes the loop no longer.
  if (condition->op == (stays_if_true ? Op::kAnd : Op::kOr)) condition = condition->operands[0];
  if (IsNegation(condition)) {
    condition = condition->operands[0];
    stays_if_true = !stays_if_true;
  }
  if (!IsIntegerCompare(condition->op)) return std::nullopt;
  for (const bool is_first : {true, false}) {
    Value tested = condition->operands[is_first ? 0 : 1];
    Value bound = condition->operands[is_first ? 1 : 0];
    if (!IsLeaf(bound->op) && loops.Contains(loop, bound->block)) continue;
    const bool leads = AddsConstant(tested);
    const bool shrinks = Shrinks(tested);
    const auto counter = AsCounter(leads || shrinks ? tested->operands[0] : tested, loop->header);
    if (!counter || (shrinks && counter->shrunk != tested)) continue;
    const uint64_t lead = leads ? tested->operands[1]->immediate : 0;
    return CounterTest{*counter, lead, bound, condition->op, is_first, stays_if_true};
  }
  return std::nullopt;
}

/// LLVM turns the test of a loop of two laps into a flag that the first lap changes.
std::optional<LoopFacts::ShortCount> CountByFlag(Value condition, bool stays_if_true,
                                                 const Block* header) {
  if (IsNegation(condition)) return CountByFlag(condition->operands[0], !stays_if_true, header);
  if (condition->op != Op::kPhi || condition->block != header) return std::nullopt;
  for (size_t i = 0; i < condition->operands.size(); ++i) {
    const bool is_back_edge = header->predecessors[i]->index >= header->index;
    if (is_back_edge && !condition->operands[i]->is(stays_if_true ? 0 : 1)) return std::nullopt;
  }
  return {{.phi = condition, .values = {0, 1}, .laps = 2}};
}

void FindBlocksOfEveryLap(LoopFacts& facts, const LoopForest& loops, const DominatorTree& tree) {
  Block* block = facts.latches[0];
  for (const Block* latch : facts.latches) {
    while (!tree.Dominates(block, latch)) block = tree.parent(block);
  }
  for (; block != tree.parent(facts.loop->header); block = tree.parent(block)) {
    if (loops.LoopOf(block) == facts.loop) facts.in_every_lap.push_back(block);
  }
}

/// Prefers the test that counts.
void FindTest(LoopFacts& facts, const LoopForest& loops) {
  for (Block* block : facts.in_every_lap) {
    if (block->terminator()->op != Op::kCondBranch) continue;
    const bool stays_if_true = loops.Contains(facts.loop, block->successors[0]);
    if (stays_if_true && loops.Contains(facts.loop, block->successors[1])) continue;
    facts.test = block;
    facts.stays_if_true = stays_if_true;
    Value condition = block->terminator()->operands[0];
    facts.short_count = CountByFlag(condition, stays_if_true, facts.loop->header);
    if (facts.short_count) {
      facts.is_finite = true;
      return;
    }
    const std::optional<CounterTest> test =
        AsCounterTest(condition, stays_if_true, facts.loop, loops);
    if (!test) continue;
    facts.short_count = test->Count();
    facts.is_finite = facts.short_count || test->IsFinite();
    if (!facts.is_finite) continue;
    Value start = test->counter.start;
    facts.has_given_count = start != nullptr && IsLeaf(start->op) && IsLeaf(test->bound->op);
    return;
  }
}

}  // namespace

std::vector<LoopFacts> FindLoopFacts(const Function& function, const LoopForest& loops) {
  std::vector<LoopFacts> all;
  std::unordered_map<const Loop*, size_t> positions;
  for (Block* block : function.blocks) {
    const Loop* loop = loops.LoopOf(block);
    if (loop == nullptr) continue;
    if (positions.try_emplace(loop, all.size()).second) all.push_back({.loop = loop});
    for (const Block* to : block->successors) {
      const Loop* around = loop;
      for (; !loops.Contains(around, to); around = around->parent) {
        all[positions.at(around)].has_exit = true;
      }
      if (around != nullptr && around->header == to)
        all[positions.at(around)].latches.push_back(block);
    }
  }
  if (all.empty()) return all;
  const DominatorTree tree(function);
  for (LoopFacts& facts : all) {
    FindBlocksOfEveryLap(facts, loops, tree);
    FindTest(facts, loops);
  }
  return all;
}

std::set<const Loop*> LoopsWith(const Function& function, const LoopForest& loops,
                                const std::function<bool(const Inst*)>& matches) {
  std::set<const Loop*> found;
  for (const Block* block : function.blocks) {
    const Loop* loop = loops.LoopOf(block);
    if (loop == nullptr || std::ranges::none_of(block->insts, matches)) continue;
    while (loop != nullptr && found.insert(loop).second) loop = loop->parent;
  }
  return found;
}

}  // namespace clprintf2vk::ir
