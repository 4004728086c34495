#include "translator/ir/builder.h"

#include <algorithm>
#include <utility>

#include "translator/ir/cfg.h"
#include "translator/ir/fold.h"

namespace clprintf2vk::ir {
namespace {

Inst AccessModel(Op op, unsigned result_bits, unsigned access_bits, Access access) {
  return {.op = op,
          .bits = static_cast<uint8_t>(result_bits),
          .access_bits = static_cast<uint8_t>(access_bits),
          .space = access.space,
          .is_volatile = access.is_volatile,
          .is_unchecked = access.is_unchecked,
          .content = access.content,
          .align = access.align};
}

}  // namespace

void Builder::Start(Block* block) {
  function_.AppendBlock(block);
  block_ = block;
}

Value Builder::Emit(Inst model, std::span<const Value> operands) {
  if (Value folded = Fold(*this, model, operands)) return folded;
  if (model.location == 0) model.location = location_;
  Inst* inst = function_.NewInst(model, operands);
  Append(inst);
  return inst;
}

void Builder::EmitAtEnd(Block* block, const std::function<void()>& emit) {
  Inst* terminator = block->terminator();
  block->insts.pop_back();
  block_ = block;
  emit();
  Append(terminator);
}

void Builder::Append(Inst* inst) {
  inst->block = block_;
  block_->insts.push_back(inst);
}

Value Builder::Pick(Value index, std::span<const Value> choices) {
  Value result = choices[0];
  for (uint64_t i = 1; i < choices.size() && i <= Mask(index->bits); ++i) {
    result = Select(Eq(index, i), choices[i], result);
  }
  return result;
}

Value Builder::Resize(Value a, unsigned bits, bool is_signed) {
  if (bits <= a->bits) return Extract(a, 0, bits);
  return Emit(is_signed ? Op::kSExt : Op::kZExt, bits, {a});
}

Value Builder::Load(Value address, unsigned bits, Access access) {
  return Emit(AccessModel(Op::kLoad, bits, bits, access), {address});
}

Value Builder::LoadInvariant(Value address, unsigned bits) {
  Inst model = AccessModel(Op::kLoad, bits, bits, {Space::kGlobal, bits / 8});
  model.is_invariant = true;
  return Emit(model, {address});
}

void Builder::Store(Value address, Value value, Access access) {
  Emit(AccessModel(Op::kStore, 0, value->bits, access), {address, value});
}

Value Builder::Atomic(spv::Op op, unsigned bits, Value address, Space space,
                      std::span<const Value> operands) {
  const bool has_result = op != spv::Op::OpAtomicStore;
  Inst model = AccessModel(Op::kAtomic, has_result ? bits : 0, bits, {space, bits / 8});
  model.immediate = static_cast<uint64_t>(op);
  Values all{address};
  for (Value operand : operands) all.push_back(operand);
  Value atomic = Emit(model, all);
  return has_result ? atomic : nullptr;
}

void Builder::Copy(Value target, Access target_access, Value source, Access source_access,
                   Value size) {
  Inst model = AccessModel(Op::kCopy, 0, 0, target_access.At(source_access.align));
  model.is_volatile = target_access.is_volatile || source_access.is_volatile;
  model.content = Content::kFiller;
  model.immediate = static_cast<uint64_t>(source_access.space);
  Emit(model, {target, source, size});
}

void Builder::GroupBarrier() {
  Value group = U32(static_cast<uint32_t>(spv::Scope::Workgroup));
  Emit(Op::kBarrier, 0, {group, group, U32(kLocalAndGlobal)});
}

Value Builder::Call(Function* callee, std::span<const Value> arguments) {
  const uint8_t bits = callee->result_bits.empty() ? 0 : callee->result_bits[0];
  return Emit({.op = Op::kCall, .bits = bits, .callee = callee}, arguments);
}

Inst* Builder::Phi(unsigned bits, std::span<const Value> incoming) {
  return Emit({.op = Op::kPhi, .bits = static_cast<uint8_t>(bits)}, incoming);
}

void Builder::Link(Block* target) {
  block_->successors.push_back(target);
  target->predecessors.push_back(block_);
}

void Builder::Branch(Block* target) {
  Emit(Op::kBranch, 0, {});
  Link(target);
}

void Builder::CondBranch(Value condition, Block* if_true, Block* if_false) {
  if (if_true == if_false) return Branch(if_true);
  Emit(Op::kCondBranch, 0, {condition});
  Link(if_true);
  Link(if_false);
}

void Builder::Switch(Value selector, Block* otherwise,
                     std::span<const std::pair<uint64_t, Block*>> cases) {
  Emit(Op::kSwitch, 0, {selector});
  Link(otherwise);
  std::unordered_map<Block*, uint32_t> positions{{otherwise, 0}};
  for (const auto& [value, target] : cases) {
    const auto [entry, is_new] = positions.try_emplace(target, block_->successors.size());
    if (is_new) Link(target);
    if (entry->second != 0) block_->cases.push_back({value, entry->second});
  }
}

void Builder::If(Value condition, const std::function<void()>& then) {
  if (condition->is_constant()) {
    if (condition->is(1)) then();
    return;
  }
  Block* arm = function_.NewBlock();
  Block* join = function_.NewBlock();
  CondBranch(condition, arm, join);
  Start(arm);
  then();
  Branch(join);
  Start(join);
}

Value Builder::IfElse(Value condition, const std::function<Value()>& then,
                      const std::function<Value()>& otherwise) {
  if (condition->is_constant()) return condition->is(1) ? then() : otherwise();
  Block* arms[] = {function_.NewBlock(), function_.NewBlock()};
  Block* join = function_.NewBlock();
  CondBranch(condition, arms[0], arms[1]);
  Value results[2];
  for (int i = 0; i < 2; ++i) {
    Start(arms[i]);
    results[i] = i == 0 ? then() : otherwise();
    Branch(join);
  }
  Start(join);
  return results[0] != nullptr ? Phi(results[0]->bits, results) : nullptr;
}

Values Builder::DoWhile(Values state, const std::function<Value(Values&)>& step) {
  Block* header = function_.NewBlock();
  Block* exit = function_.NewBlock();
  Branch(header);
  Start(header);
  for (Value& value : state) {
    const Value incoming[] = {value, value};
    value = Phi(value->bits, incoming);
  }
  const Values phis = state;
  Value again = step(state);
  for (size_t i = 0; i < phis.size(); ++i) phis[i]->operands[1] = state[i];
  CondBranch(again, header, exit);
  Start(exit);
  return state;
}

void Builder::For(Value begin, Value end, Value stride, const std::function<void(Value)>& body) {
  If(ULt(begin, end), [&] {
    DoWhile({begin}, [&](Values& state) {
      body(state[0]);
      state[0] = Add(state[0], stride);
      return ULt(state[0], end);
    });
  });
}

void Rewrite(Function& function, const std::function<Value(Builder&, Inst*)>& lower) {
  Builder builder(function);
  const size_t block_count = function.blocks.size();
  std::vector<Block*> tails(block_count);
  const uint32_t inst_count = function.inst_count();
  bool has_replaced = false;
  Values insts;
  for (size_t i = 0; i < block_count; ++i) {
    Block* block = function.blocks[i];
    insts.assign(block->insts.begin(), block->insts.end());
    block->insts.clear();
    Block::List<Block*> successors = std::exchange(block->successors, {});
    Block::List<Block::Case> cases = std::exchange(block->cases, {});
    builder.set_block(block);
    for (Inst* inst : insts) {
      for (Value& operand : inst->operands) operand = Resolve(operand);
      builder.set_location(inst->location);
      Value result = IsTerminator(inst->op) ? inst : lower(builder, inst);
      if (result == inst) {
        builder.Append(inst);
      } else {
        inst->replacement = result;
        has_replaced = true;
      }
    }
    tails[i] = builder.block();
    tails[i]->successors = std::move(successors);
    tails[i]->cases = std::move(cases);
  }
  if (has_replaced || function.inst_count() != inst_count) ResolveOperands(function);
  if (function.blocks.size() == block_count) return;
  // The edges that left an old block now leave the last of the blocks that it became.
  for (size_t i = 0; i < block_count; ++i) {
    for (Block*& predecessor : function.blocks[i]->predecessors) {
      predecessor = tails[predecessor->index];
    }
  }
  SortBlocks(function);
}

void Rewrite(Function& function, std::initializer_list<Op> ops,
             const std::function<Value(Builder&, Inst*)>& lower) {
  if (std::ranges::none_of(ops, [&](Op op) { return function.MayContain(op); })) return;
  Rewrite(function, [&](Builder& builder, Inst* inst) {
    return std::ranges::count(ops, inst->op) != 0 ? lower(builder, inst) : inst;
  });
}

void EmitAtEntry(Function& function, const std::function<void(Builder&)>& emit) {
  Builder builder(function);
  builder.set_block(function.blocks[0]);
  const Block::List<Value> rest = std::exchange(builder.block()->insts, {});
  emit(builder);
  for (Inst* inst : rest) builder.Append(inst);
}

void ResolveOperands(Function& function) {
  function.ForEachInst([](Inst* inst) {
    for (Value& operand : inst->operands) operand = Resolve(operand);
  });
}

}  // namespace clprintf2vk::ir
