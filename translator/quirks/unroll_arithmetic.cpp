#include "translator/quirks/unroll_arithmetic.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/fold.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

constexpr size_t kMostUnrolledInstructions = 160;

bool IsArithmeticLoop(const Block* block) {
  const auto only_computes = [](const Inst* inst) {
    return inst->op == Op::kPhi || inst->op == Op::kCondBranch || ir::IsArithmetic(inst->op);
  };
  return block->predecessors.size() == 2 && block->successors.size() == 2 &&
         std::ranges::count(block->successors, block) == 1 &&
         std::ranges::all_of(block->insts, only_computes);
}

/// The values of a loop's instructions, lap after lap.
class Laps {
 public:
  using Compute = std::function<Value(const Inst&, const Values& operands)>;

  explicit Laps(const Block* loop)
      : insts_(loop->insts.begin(), loop->insts.end()),
        phi_count_(loop->phis().size()),
        back_edge_(loop->predecessors[0] == loop ? 0 : 1),
        stays_if_true_(loop->successors[0] == loop) {}

  /// Returns whether the loop is seen to end soon. `compute` may give null for what is not known.
  bool Run(const Compute& compute) {
    for (size_t lap = 0; (lap + 1) * insts_.size() <= kMostUnrolledInstructions; ++lap) {
      Values entering;
      for (size_t i = 0; i < phi_count_; ++i)
        entering.push_back(ValueOf(insts_[i]->operands[lap == 0 ? 1 - back_edge_ : back_edge_]));
      for (size_t i = 0; i < phi_count_; ++i) values_[insts_[i]] = entering[i];
      for (size_t i = phi_count_; i + 1 < insts_.size(); ++i) {
        Values operands;
        for (Value operand : insts_[i]->operands) operands.push_back(ValueOf(operand));
        values_[insts_[i]] = compute(*insts_[i], operands);
      }
      const Inst* condition = ValueOf(insts_.back()->operands[0]);
      if (condition == nullptr || !condition->is_constant()) return false;
      if (condition->is(1) != stays_if_true_) return true;
    }
    return false;
  }

  void ReplaceByLastValues() const {
    for (const auto& [inst, value] : values_) inst->replacement = value;
  }

 private:
  Value ValueOf(Value value) const {
    const auto found = values_.find(value);
    return found != values_.end() ? found->second : ir::Resolve(value);
  }

  Values insts_;
  size_t phi_count_;
  size_t back_edge_;
  bool stays_if_true_;
  std::unordered_map<Value, Value> values_;
};

bool Unroll(ir::Builder& b, Block* loop) {
  const auto fold_constants = [&](const Inst& inst, const Values& operands) -> Value {
    const auto is_known = [](Value value) { return value != nullptr && value->is_constant(); };
    return std::ranges::all_of(operands, is_known) ? ir::Fold(b, inst, operands) : nullptr;
  };
  // Whatever folding emits in this trial is thrown away.
  b.set_block(b.function().NewBlock());
  if (!Laps(loop).Run(fold_constants)) return false;

  b.set_block(loop);
  Laps laps(loop);
  Inst* terminator = loop->terminator();
  loop->insts.clear();
  laps.Run([&](const Inst& inst, const Values& operands) { return b.Emit(inst, operands); });
  laps.ReplaceByLastValues();
  b.function().ChangeOp(terminator, Op::kBranch);
  b.Append(terminator);
  std::erase(loop->successors, loop);
  std::erase(loop->predecessors, loop);
  return true;
}

}  // namespace

bool UnrollArithmetic(ir::Function& function) {
  ir::Builder b(function);
  bool has_unrolled = false;
  for (Block* block : function.blocks) has_unrolled |= IsArithmeticLoop(block) && Unroll(b, block);
  if (has_unrolled) ir::ResolveOperands(function);
  return has_unrolled;
}

}  // namespace clprintf2vk
