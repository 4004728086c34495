#include "translator/passes/inline_calls.h"

#include "translator/ir/builder.h"

namespace clprintf2vk {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

/// Without recursion, the inlined copies of a function could all share its variables. Small ones
/// are copied so that each can be promoted on its own merits; large ones would only waste memory.
constexpr uint64_t kMaxCopiedVariableBytes = 256;

/// While it works, each value of the callee has its copy as its `replacement`.
class Inliner {
 public:
  Inliner(ir::Builder& builder, const Inst* call)
      : b_(builder), caller_(builder.function()), callee_(*call->callee), call_(call) {}
  Inliner(const Inliner&) = delete;
  ~Inliner() {
    for (Inst* original : originals_) original->replacement = nullptr;
  }

  /// Leaves the builder after the call, and returns its results.
  Values Run() {
    for (size_t i = 0; i < callee_.blocks.size(); ++i) blocks_.push_back(caller_.NewBlock());
    Block* after = caller_.NewBlock();
    b_.Branch(blocks_[0]);
    std::vector<const Inst*> returns;
    for (const Block* block : callee_.blocks) {
      CopyBlock(block);
      if (block->terminator()->op != Op::kReturn) continue;
      b_.Branch(after);
      returns.push_back(block->terminator());
    }
    for (Inst* copy : copies_) {
      for (Value& operand : copy->operands) operand = Translate(operand);
    }
    b_.Start(after);
    Values results;
    for (size_t k = 0; k < callee_.result_bits.size(); ++k) {
      Values incoming;
      for (const Inst* exit : returns) incoming.push_back(Translate(exit->operands[k]));
      results.push_back(b_.Phi(callee_.result_bits[k], incoming));
    }
    return results;
  }

 private:
  void CopyBlock(const Block* block) {
    Block* copy = blocks_[block->index];
    b_.Start(copy);
    for (const Block* from : block->predecessors)
      copy->predecessors.push_back(blocks_[from->index]);
    for (const Block* to : block->successors) copy->successors.push_back(blocks_[to->index]);
    copy->cases = block->cases;
    caller_.module.Spend(1 + block->cases.size() / 4);
    for (Inst* inst : block->insts) {
      if (inst->op == Op::kReturn) continue;
      Inst* inst_copy = Note(inst, caller_.NewInst(*inst, inst->operands));
      if (inst_copy->location == 0) inst_copy->location = call_->location;
      b_.Append(inst_copy);
      copies_.push_back(inst_copy);
    }
  }

  Value Note(Inst* original, Value copy) {
    return originals_.emplace_back(original)->replacement = copy;
  }

  Value Translate(Value value) {
    if (value->replacement != nullptr) return value->replacement;
    if (value->op == Op::kParameter) return call_->operands[value->immediate];
    ir::Variable* variable = value->variable;
    if (variable != nullptr && variable->space == ir::Space::kPrivate && !variable->outlives_call &&
        variable->size <= kMaxCopiedVariableBytes) {
      variable = caller_.module.NewVariable(*variable);
    }
    return Note(value, caller_.Leaf(value->op, value->bits, value->immediate, variable));
  }

  ir::Builder& b_;
  ir::Function& caller_;
  const ir::Function& callee_;
  const Inst* call_;
  std::vector<Block*> blocks_;
  Values copies_;
  Values originals_;
};

}  // namespace

void InlineCalls(ir::Function& function) {
  InlineCallsExcept(function, [](const ir::Function&) { return false; });
}

void InlineCallsExcept(ir::Function& function,
                       const std::function<bool(const ir::Function&)>& keeps) {
  // A call's further results follow it at once.
  Values results;
  ir::Rewrite(function, [&](ir::Builder& builder, Inst* inst) -> Value {
    if (inst->op == Op::kResult) return results.empty() ? inst : results[inst->immediate];
    if (inst->op != Op::kCall) return inst;
    results.clear();
    if (inst->callee->stays_call || keeps(*inst->callee)) return inst;
    results = Inliner(builder, inst).Run();
    if (inst->callee->has_one_caller) inst->callee->Release();
    return results.empty() ? nullptr : results[0];
  });
}

}  // namespace clprintf2vk
