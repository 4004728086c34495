#include "translator/ir/table_finder.h"

#include <utility>

namespace clprintf2vk::ir {
namespace {

bool IsTable(const Inst* root) {
  return root->op == Op::kAddress && root->variable->is_constant &&
         root->variable->space == Space::kGlobal;
}

bool Chooses(const Inst* inst) { return inst->op == Op::kPhi || inst->op == Op::kSelect; }

bool OnlyMoves(const Inst* inst) {
  return Chooses(inst) || inst->op == Op::kExtract || inst->op == Op::kConcat ||
         inst->op == Op::kToAddress;
}

}  // namespace

TableFinder::TableFinder(const Function& function) {
  std::unordered_map<Value, Values> users;
  function.ForEachInst([&](Inst* inst) {
    if (!OnlyMoves(inst)) return;
    for (size_t k = inst->op == Op::kSelect ? 1 : 0; k < inst->operands.size(); ++k) {
      Value operand = inst->operands[k];
      if (OnlyMoves(operand)) {
        users[operand].push_back(inst);
      } else if (!operand->is(0) || !Chooses(inst)) {
        Meet(inst, IsTable(operand) ? operand->variable : nullptr);
      }
    }
  });
  while (!changed_.empty()) {
    Value value = changed_.back();
    changed_.pop_back();
    for (Value user : users[value]) Meet(user, tables_.at(value));
  }
}

Variable* TableFinder::TableOf(Value value) const {
  if (IsTable(value)) return value->variable;
  const auto found = tables_.find(value);
  return found != tables_.end() ? found->second : nullptr;
}

void TableFinder::Meet(Value value, Variable* table) {
  const auto [known, is_new] = tables_.try_emplace(value, table);
  if (is_new || (known->second != table && std::exchange(known->second, nullptr) != nullptr))
    changed_.push_back(value);
}

}  // namespace clprintf2vk::ir
