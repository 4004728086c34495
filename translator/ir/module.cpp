#include "translator/ir/module.h"

#include <algorithm>
#include <utility>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::ir {

bool Inst::is_pure() const {
  return IsArithmetic(op) || (op == Op::kLoad && is_invariant) ||
         (op == Op::kCall && callee->stays_call);
}

bool Inst::has_effect() const {
  if (op == Op::kLoad) return is_volatile;
  return HasEffect(op) && !is_pure();
}

std::span<const Value> Block::phis() const {
  const auto end = std::ranges::find_if(insts, [](Value inst) { return inst->op != Op::kPhi; });
  return {insts.begin(), end};
}

Function::Function(Module& owner, std::string function_name)
    : module(owner), name(std::move(function_name)) {}

void Function::Release() {
  parameters.clear();
  std::exchange(blocks, {});
  leaf_index_ = decltype(leaf_index_)(&arena_);
  arena_.release();
}

Block* Function::NewBlock() {
  constexpr size_t kUsualInsts = 4;
  auto* block = new (arena_.allocate(sizeof(Block), alignof(Block)))
      Block{.insts = Block::List<Value>(&arena_),
            .predecessors = Block::List<Block*>(&arena_),
            .successors = Block::List<Block*>(&arena_),
            .cases = Block::List<Block::Case>(&arena_)};
  block->predecessors.reserve(2);
  block->successors.reserve(2);
  block->insts.reserve(kUsualInsts);
  return block;
}

void Function::AppendBlock(Block* block) {
  block->index = static_cast<uint32_t>(blocks.size());
  blocks.push_back(block);
}

Inst* Function::NewInst(const Inst& model, std::span<const Value> operands) {
  module.Spend(1 + operands.size() / 8);
  Inst* inst = new (arena_.allocate(sizeof(Inst), alignof(Inst))) Inst(model);
  inst->id = inst_count_++;
  inst->block = nullptr;
  inst->replacement = nullptr;
  ChangeOp(inst, model.op, operands);
  return inst;
}

void Function::ChangeOp(Inst* inst, Op op, std::span<const Value> operands) {
  inst->op = op;
  ops_made_[static_cast<size_t>(op)] = true;
  SetOperands(inst, operands);
}

void Function::SetOperands(Inst* inst, std::span<const Value> operands) {
  if (operands.empty()) {
    inst->operands = {};
    return;
  }
  auto* storage = static_cast<Value*>(arena_.allocate(operands.size_bytes(), alignof(Value)));
  std::ranges::copy(operands, storage);
  inst->operands = {storage, operands.size()};
}

Value Function::Leaf(Op op, unsigned bits, uint64_t immediate, Variable* variable) {
  Value& leaf = leaf_index_[{op, bits, variable != nullptr ? variable->id : immediate}];
  if (leaf == nullptr) {
    leaf = NewInst({.op = op,
                    .bits = static_cast<uint8_t>(bits),
                    .immediate = immediate,
                    .variable = variable},
                   {});
  }
  return leaf;
}

Values Function::UsedLeaves(Op op) const {
  Values leaves;
  if (!MayContain(op)) return leaves;
  std::vector<bool> seen(inst_count_);
  ForEachInst([&](const Inst* inst) {
    for (Value operand : inst->operands) {
      if (operand->op != op || seen[operand->id]) continue;
      seen[operand->id] = true;
      leaves.push_back(operand);
    }
  });
  return leaves;
}

bool Function::Contains(Op op) const {
  return MayContain(op) && std::ranges::any_of(blocks, [&](const Block* block) {
           return std::ranges::find(block->insts, op, &Inst::op) != block->insts.end();
         });
}

Value Function::AddParameter(unsigned bits) {
  return parameters.emplace_back(Leaf(Op::kParameter, bits, parameters.size()));
}

Function* Module::NewFunction(std::string name) {
  return functions_.emplace_back(std::make_unique<Function>(*this, std::move(name))).get();
}

Variable* Module::NewVariable(Variable model) {
  Spend(2 + (model.initializer.size() + model.name.size()) / sizeof(Inst));
  model.id = variable_count();
  return &variables_.emplace_back(std::move(model));
}

void Module::Spend(uint64_t amount) {
  spent_ += amount;
  if (spent_ > allowance_) {
    Fail(ErrorCode::kLimitExceeded,
         "with its calls inlined and its vectors and arrays taken apart, the code passes the "
         "limit of {} instructions\n  note: turn repeated calls into a loop, or translate one "
         "kernel at a time with --entry",
         kMaxInstructions);
  }
}

void Module::RenewAllowance() {
  allowance_ = std::min(spent_ + kMaxInstructions, 2 * kMaxInstructions);
}

std::string Module::Where(uint32_t location) const {
  const SourceLocation& place = locations[location];
  return place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line);
}

}  // namespace clprintf2vk::ir
