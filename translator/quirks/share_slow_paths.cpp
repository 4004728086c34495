#include "translator/quirks/share_slow_paths.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

#include "translator/reader/float_ops.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

/// With fewer calls than this, the loop is larger than they are.
constexpr int kFewestCalls = 4;
/// The loop's time grows with the square of a run's length.
constexpr size_t kLongestRun = 32;

/// A product of two numbers that are zero or at least this large is a multiple of the smallest
/// normal number. So is any sum of such products and numbers, and then none is a subnormal.
constexpr double kSmallestSafeOperand = 0x1p-485;

/// Holds back the members of a run, until something else needs one of them.
class RunBuilder {
 public:
  explicit RunBuilder(reader::DeviceLibrary& library)
      : add_(library.Find("subnormal_add_f64")),
        multiply_(library.Find("subnormal_multiply_f64")) {}

  Value Lower(Builder& b, Inst* inst, bool ends_block) {
    const bool uses_run = std::ranges::any_of(inst->operands, [&](Value x) { return IsHeld(x); });
    const bool is_own_step = inst->bits == 64 && (inst->op == Op::kFAdd || inst->op == Op::kFMul);
    if (IsCall(inst) || (uses_run && (is_own_step || reader::IsSignChange(inst)))) {
      position_[inst] = run_.size();
      run_.push_back(inst);
      if (ends_block || run_.size() == kLongestRun) Finish(b);
      return inst->replacement;
    }
    if (uses_run || ends_block) Finish(b);
    for (Value& operand : inst->operands) operand = ir::Resolve(operand);
    return inst;
  }

 private:
  bool IsHeld(Value x) const { return position_.contains(x); }
  bool IsCall(const Inst* inst) const {
    return inst->op == Op::kCall && (inst->callee == add_ || inst->callee == multiply_);
  }
  bool IsProduct(const Inst* inst) const {
    return inst->op == Op::kFMul || (inst->op == Op::kCall && inst->callee == multiply_);
  }

  /// The operands of a member, given the values of the members before it.
  Values Operands(const Inst* member, const Values& values) const {
    Values operands;
    for (Value x : member->operands) operands.push_back(IsHeld(x) ? values[position_.at(x)] : x);
    return operands;
  }

  void Finish(Builder& b) {
    const bool shares =
        std::ranges::count_if(run_, [&](Value x) { return IsCall(x); }) >= kFewestCalls;
    Values values;
    for (const Inst* member : run_) {
      const Values in = Operands(member, values);
      values.push_back(shares && IsCall(member)
                           ? b.Binary(IsProduct(member) ? Op::kFMul : Op::kFAdd, in[0], in[1])
                           : b.Emit(*member, in));
    }
    if (shares) values = RedoIfUnsafe(b, values);
    for (size_t i = 0; i < run_.size(); ++i) run_[i]->replacement = values[i];
    run_.clear();
    position_.clear();
  }

  Value HasUnsafeOperand(Builder& b, const Values& values) const {
    std::unordered_set<Value> tested;
    Value unsafe = b.Bool(false);
    for (const Inst* member : run_) {
      if (!IsCall(member)) continue;
      const Values in = Operands(member, values);
      for (size_t k = 0; k < in.size(); ++k) {
        const bool needs_test = IsProduct(member) || !IsHeld(member->operands[k]);
        if (!needs_test || !tested.insert(in[k]).second) continue;
        unsafe = b.Or(unsafe, b.ULt(b.Sub(reader::Magnitude(b, in[k]), 1),
                                    std::bit_cast<uint64_t>(kSmallestSafeOperand)));
      }
    }
    return unsafe;
  }

  Values RedoIfUnsafe(Builder& b, const Values& quick) {
    ir::Block* redo = b.function().NewBlock();
    ir::Block* join = b.function().NewBlock();
    b.CondBranch(HasUnsafeOperand(b, quick), redo, join);
    b.Start(redo);
    const Values careful = Redo(b);
    b.Branch(join);
    b.Start(join);
    Values values;
    for (size_t i = 0; i < run_.size(); ++i) {
      values.push_back(b.Phi(64, Values{quick[i], careful[i]}));
    }
    return values;
  }

  /// The loop's state is the value of each member, and then the position of the next.
  Values Redo(Builder& b) const {
    uint32_t products = 0;
    for (size_t i = 0; i < run_.size(); ++i) products |= uint32_t{IsProduct(run_[i])} << i;
    Values start(run_.size(), b.U64(0));
    start.push_back(b.U32(0));

    Values end = b.DoWhile(start, [&](Values& state) {
      Value next = state.back();
      ChangeSigns(b, state);
      Values is_next;
      Values in = Operands(run_[0], state);
      for (size_t i = 0; i < run_.size(); ++i) {
        is_next.push_back(b.Eq(next, static_cast<uint64_t>(i)));
        if (i == 0 || reader::IsSignChange(run_[i])) continue;
        const Values own = Operands(run_[i], state);
        for (size_t k = 0; k < in.size(); ++k) in[k] = b.Select(is_next[i], own[k], in[k]);
      }
      Value multiplies = b.Ne(b.And(b.LShr(b.U32(products), next), 1), 0);
      Value product = b.Call(multiply_, in);
      Value result = b.Select(multiplies, product, b.Call(add_, in));
      for (size_t i = 0; i < run_.size(); ++i) state[i] = b.Select(is_next[i], result, state[i]);
      state.back() = b.Add(next, 1);
      return b.ULt(state.back(), static_cast<uint64_t>(run_.size()));
    });
    ChangeSigns(b, end);
    return end;
  }

  /// These members are exact everywhere, so they are derived from the others and take no step.
  void ChangeSigns(Builder& b, Values& values) const {
    for (size_t i = 0; i < run_.size(); ++i) {
      if (reader::IsSignChange(run_[i])) values[i] = b.Emit(*run_[i], Operands(run_[i], values));
    }
  }

  ir::Function* add_;
  ir::Function* multiply_;
  Values run_;
  std::unordered_map<const Inst*, size_t> position_;
};

}  // namespace

void ShareSlowPaths(ir::Function& function, reader::DeviceLibrary& library) {
  std::unordered_set<const Inst*> block_ends;
  for (const ir::Block* block : function.blocks) {
    if (block->insts.size() > 1) block_ends.insert(block->insts[block->insts.size() - 2]);
  }
  RunBuilder runs(library);
  ir::Rewrite(function, [&](Builder& b, Inst* inst) {
    return runs.Lower(b, inst, block_ends.contains(inst));
  });
}

}  // namespace clprintf2vk
