#include "translator/quirks/roll_library_calls.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "translator/ir/builder.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

/// One bit for each lap of a loop.
using Laps = uint64_t;
constexpr size_t kMostLaps = 64;
/// A smaller function costs less than the selections that would replace it.
constexpr uint64_t kSmallestRolledCallee = 40;
/// Each lap repeats the other arithmetic of a run, so there must not be much.
constexpr size_t kLongestRun = 400;

/// Values in the order in which they were first noted, each with the laps that want it.
template <typename T>
class Choices {
 public:
  void Note(T value, size_t lap) {
    auto found = std::ranges::find(entries_, value, &std::pair<T, Laps>::first);
    if (found == entries_.end()) found = entries_.emplace(found, value, 0);
    found->second |= Laps{1} << lap;
  }
  const std::vector<std::pair<T, Laps>>& entries() const { return entries_; }

 private:
  std::vector<std::pair<T, Laps>> entries_;
};

/// Calls, and the arithmetic that depends on them, in their order.
struct Run {
  Values members;
  Values calls;
  std::unordered_map<const Inst*, size_t> positions;

  bool Holds(Value value) const { return positions.contains(value); }
};

class RunLoop {
 public:
  /// `uses` counts each value's uses in the whole function.
  RunLoop(Builder& builder, const Run& run, const std::vector<uint32_t>& uses)
      : b_(builder), run_(run) {
    FindLastLaps(uses);
    AssignPlaces();
  }

  void Emit() {
    start_.push_back(b_.U32(0));
    const Values end = b_.DoWhile(start_, [&](Values& state) {
      Lap(state);
      state.back() = b_.Add(state.back(), 1);
      return b_.ULt(state.back(), static_cast<uint64_t>(run_.calls.size()));
    });
    const Values values = Evaluate(end);
    for (size_t i = 0; i < values.size(); ++i) run_.members[i]->replacement = values[i];
  }

 private:
  /// The last lap that needs each member. What is used after the run needs one beyond them all.
  void FindLastLaps(const std::vector<uint32_t>& uses) {
    std::vector<uint32_t> inner_uses(run_.members.size());
    last_laps_.resize(run_.members.size());
    size_t lap = run_.calls.size();
    for (size_t i = run_.members.size(); i-- != 0;) {
      const Inst* member = run_.members[i];
      if (inner_uses[i] != uses[member->id]) last_laps_[i] = run_.calls.size();
      const size_t needed_until = member->op == Op::kCall ? --lap : last_laps_[i];
      for (Value operand : member->operands) {
        if (!run_.Holds(operand)) continue;
        const size_t source = run_.positions.at(operand);
        ++inner_uses[source];
        last_laps_[source] = std::max(last_laps_[source], needed_until);
      }
    }
  }

  /// A lap reads its arguments before it stores its result, so it may take one's place.
  void AssignPlaces() {
    std::vector<size_t> taken_until;
    for (size_t lap = 0; lap < run_.calls.size(); ++lap) {
      const Inst* call = run_.calls[lap];
      size_t place = 0;
      while (place < start_.size() &&
             (taken_until[place] > lap || start_[place]->bits != call->bits))
        ++place;
      if (place == start_.size()) {
        start_.push_back(b_.Const(call->bits, 0));
        taken_until.emplace_back();
      }
      taken_until[place] = last_laps_[run_.positions.at(call)];
      places_.push_back(place);
    }
  }

  Values Operands(const Inst* member, const Values& values) const {
    Values operands;
    for (Value x : member->operands)
      operands.push_back(run_.Holds(x) ? values[run_.positions.at(x)] : x);
    return operands;
  }

  /// Each member's value, which is right from when its calls are made until its last lap.
  Values Evaluate(const Values& state) {
    std::map<std::tuple<Op, uint8_t, uint64_t, Values>, Value> known;
    Values values;
    size_t lap = 0;
    for (const Inst* member : run_.members) {
      if (member->op == Op::kCall) {
        values.push_back(state[places_[lap++]]);
        continue;
      }
      const Values operands = Operands(member, values);
      Value& value = known[{member->op, member->bits, member->immediate, operands}];
      if (value == nullptr) value = b_.Emit(*member, operands);
      values.push_back(value);
    }
    return values;
  }

  void Lap(Values& state) {
    Value lap = state.back();
    const auto is_among = [&](Laps laps) {
      Value word = b_.Select(b_.ULt(lap, 32), b_.U32(laps), b_.U32(laps >> 32));
      return b_.Ne(b_.And(b_.LShr(word, b_.And(lap, 31)), 1), 0);
    };
    const Values values = Evaluate(state);
    Choices<ir::Function*> callees;
    for (size_t i = 0; i < run_.calls.size(); ++i) callees.Note(run_.calls[i]->callee, i);
    for (const auto& entry : callees.entries()) {
      ir::Function* callee = entry.first;
      std::vector<Choices<Value>> sources(callee->parameters.size());
      Choices<size_t> targets;
      for (size_t i = 0; i < run_.calls.size(); ++i) {
        if (run_.calls[i]->callee != callee) continue;
        const Values operands = Operands(run_.calls[i], values);
        for (size_t k = 0; k < operands.size(); ++k) sources[k].Note(operands[k], i);
        targets.Note(places_[i], i);
      }
      Values arguments;
      for (const Choices<Value>& choices : sources) {
        Value chosen = nullptr;
        for (const auto& [value, laps] : choices.entries())
          chosen = chosen == nullptr ? value : b_.Select(is_among(laps), value, chosen);
        arguments.push_back(chosen);
      }
      Value result = b_.IfElse(
          callees.entries().size() == 1 ? b_.Bool(true) : is_among(entry.second),
          [&] { return b_.Call(callee, arguments); },
          [&] { return b_.Const(callee->result_bits[0], 0); });
      for (const auto& [place, laps] : targets.entries())
        state[place] = b_.Select(is_among(laps), result, state[place]);
    }
  }

  Builder& b_;
  const Run& run_;
  std::vector<size_t> last_laps_;  ///< By member.
  std::vector<size_t> places_;     ///< Where in the state each lap leaves its result.
  Values start_;
};

/// Holds back the members of a run, until something else needs one of them.
class CallRoller {
 public:
  CallRoller(ir::Function& function, CallFacts& facts)
      : function_(function), facts_(facts), uses_(function.inst_count()) {}

  bool Roll() {
    function_.ForEachInst([&](const Inst* inst) {
      for (const Inst* operand : inst->operands) ++uses_[operand->id];
    });
    std::vector<bool> ends_block(function_.inst_count());
    for (const ir::Block* block : function_.blocks) {
      if (block->insts.size() > 1) ends_block[block->insts[block->insts.size() - 2]->id] = true;
    }
    ir::Rewrite(function_,
                [&](Builder& b, Inst* inst) { return Visit(b, inst, ends_block[inst->id]); });
    return has_rolled_;
  }

 private:
  bool IsRolled(const Inst* inst) {
    return inst->op == Op::kCall && inst->callee->result_bits.size() == 1 &&
           facts_.CalleeSize(*inst->callee) >= kSmallestRolledCallee;
  }

  Value Visit(Builder& b, Inst* inst, bool ends_block) {
    const bool uses_run =
        std::ranges::any_of(inst->operands, [&](Value x) { return run_.Holds(x); });
    // The loop computes members too early, from values that could be a divisor of zero.
    if (IsRolled(inst) || (uses_run && ir::IsArithmetic(inst->op) && !ir::IsDivision(inst->op))) {
      run_.positions[inst] = run_.members.size();
      run_.members.push_back(inst);
      if (inst->op == Op::kCall) run_.calls.push_back(inst);
      if (ends_block || run_.calls.size() == kMostLaps || run_.members.size() == kLongestRun)
        Finish(b);
      return inst->replacement;
    }
    if (uses_run || ends_block) Finish(b);
    for (Value& operand : inst->operands) operand = ir::Resolve(operand);
    return inst;
  }

  /// A driver may run every callee in every lap, so a loop must remove most of the code.
  bool IsWorthALoop() {
    std::map<const ir::Function*, uint64_t> sizes;
    uint64_t inlined = 0;
    for (const Inst* call : run_.calls)
      inlined += sizes[call->callee] = facts_.CalleeSize(*call->callee);
    uint64_t rolled = 0;
    for (const auto& [callee, size] : sizes) rolled += size;
    return inlined >= 2 * rolled && inlined > rolled && inlined - rolled >= kLeastSaving;
  }

  void Finish(Builder& b) {
    if (IsWorthALoop()) {
      RunLoop(b, run_, uses_).Emit();
      has_rolled_ = true;
    } else {
      for (Inst* member : run_.members) {
        Values operands;
        for (Value operand : member->operands) operands.push_back(ir::Resolve(operand));
        member->replacement = b.Emit(*member, operands);
      }
    }
    if (!run_.members.empty()) run_ = {};
  }

  ir::Function& function_;
  CallFacts& facts_;
  std::vector<uint32_t> uses_;
  Run run_;
  bool has_rolled_ = false;
};

}  // namespace

bool RollLibraryCalls(ir::Function& function, CallFacts& facts) {
  return CallRoller(function, facts).Roll();
}

}  // namespace clprintf2vk
